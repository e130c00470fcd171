package table

import (
	"database/sql"
	"log/slog"
	"testing"
	"time"
)

type place struct{ Lat float32 }

type sale struct {
	place
	Units   uint8           `table:"units" json:"ignored"`
	Zip     int             `table:",category"`
	Price   *float64        `json:"price,omitempty"`
	Rebate  sql.NullFloat64 `table:"rebate"`
	Shop    sql.Null[string]
	Level   slog.Level
	Paid    bool
	At      time.Time
	Wait    time.Duration
	From    *place
	Notes   []string `table:"-"`
	private int
}

func TestFromStructs(t *testing.T) {
	full := &sale{
		place:   place{1.5},
		Units:   2,
		Zip:     2134,
		Price:   new(9.5),
		Rebate:  sql.NullFloat64{Float64: 0.5, Valid: true},
		Shop:    sql.Null[string]{V: "NA", Valid: true},
		Level:   slog.LevelWarn,
		Paid:    true,
		At:      time.Date(2024, 3, 4, 0, 0, 0, 0, time.UTC),
		Wait:    90 * time.Second,
		From:    &place{3},
		private: 1,
	}
	table, err := FromStructs([]*sale{full, {}, nil})
	if err != nil {
		t.Fatal(err)
	}
	got, err := show(table)
	check(t, got, err, "Lat#1.5|0| units#2|0| Zip$2134|0| price#9.5|| rebate#0.5|| Shop$NA|| Level$WARN|INFO| "+
		"Paid$true|false| At@2024-03-04|| Wait#90|0| From.Lat#3||")

	table, err = FromStructs([]place(nil))
	if err != nil || table.Len() != 0 || len(table.Columns()) != 1 {
		t.Errorf("got %v and %v for no rows", table, err)
	}
}

func TestFromStructsRefuses(t *testing.T) {
	type node struct{ Next *node }
	_, err := FromStructs([]node{})
	check(t, "", err, "!field Next holds the struct that it is in")
	_, err = FromStructs([]struct{ Tags []string }{})
	check(t, "", err, "!field Tags is of type []string")
	_, err = FromStructs([]int{1})
	check(t, "", err, "!not a struct")
	_, err = FromStructs([]time.Time{})
	check(t, "", err, "!no exported fields")
}
