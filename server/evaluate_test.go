package server

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/mixden/mixden"
)

func TestScoresAreTheLibrarys(t *testing.T) {
	const sold = "area,town,sold,price,rent\n100,Ames,2024-06-01,210,9\n70,Elsewhere,2024-02-01,150,8\n90,Boone,,,\n"
	h := must(New(houses(), Options{}))
	want := must(houses().Evaluate(t.Context(), must(houses().ReadOptions().Read(strings.NewReader(sold)))))
	want.Notes = nil
	var got struct {
		Rows  []*mixden.Evaluation
		Notes []string
	}
	must(0, json.Unmarshal(ask(h, "/v1/evaluate", sold).Body.Bytes(), &got))
	if len(got.Rows) != 1 || !reflect.DeepEqual(got.Rows[0], want) || want.Rows != 2 {
		t.Errorf("got %+v, want %+v", got.Rows, want)
	}
	if !strings.Contains(strings.Join(got.Notes, ""), `column "town"`) {
		t.Errorf("the notes %q don't tell of the new town", got.Notes)
	}

	refusal := ask(h, "/v1/evaluate", "area,town,sold\n100,Ames,2024-06-01\n")
	if refusal.Code != 422 || !strings.Contains(refusal.Body.String(), "price") {
		t.Errorf("rows with no target gave %d %s", refusal.Code, refusal.Body)
	}
}
