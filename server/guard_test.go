package server

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

var badRequests = []struct {
	path, body string
	status     int
	detail     string
}{
	{
		"/v1/predict",
		`{"rows": [` + house + `, {"aera": 1, "town": "Ames", "sold": null}]}`,
		422,
		`rows[1]: column "area": the key is absent`,
	},
	{
		"/v1/predict",
		`{"rows": [{"area": "12", "town": "Ames", "sold": null}]}`,
		422,
		`rows[0]: column "area": "12" is not a number`,
	},
	{"/v1/predict", `{"rows": [{"area": 1e999, "town": "Ames", "sold": null}]}`, 422, `column "area": 1e999 is too large`},
	{
		"/v1/predict",
		`{"rows": [{"area": -999, "town": "Ames", "sold": null}]}`,
		422,
		`column "area": -999 would be taken for a missing value`,
	},
	{
		"/v1/predict",
		`{"rows": [{"area": 1, "town": "", "sold": null}]}`,
		422,
		`column "town": "" would be taken for a missing value`,
	},
	{
		"/v1/predict",
		`{"rows": [{"area": 1, "town": ["a"], "sold": null}]}`,
		422,
		`column "town": ["a"] is not a single value`,
	},
	{"/v1/predict", `{"rows": [{"area": 1, "town": "Ames", "sold": "soon"}]}`, 422, `column "sold": "soon" is not a time`},
	{
		"/v1/predict",
		`{"rows": [{"area": 1, "town": "` + strings.Repeat("a", 2000) + `", "sold": null}]}`,
		422,
		"over the limit",
	},
	{"/v1/predict", `{"rows": [` + house + `], "keep": ["id"]}`, 422, `rows[0]: column "id"`},
	{"/v1/predict", `{"rows": [` + house + `], "stats": ["pit"]}`, 422, `rows[0]: column "price"`},
	{"/v1/predict", `{"rows": [null]}`, 422, "rows[0] is not an object"},
	{"/v1/predict", `{"rows": {}}`, 422, `the body needs "rows"`},
	{"/v1/predict", `{}`, 422, `the body needs "rows"`},
	{"/v1/predict", `[]`, 422, "the body: expected a JSON object"},
	{"/v1/predict", `{"rows": [], "quantile": [0.5]}`, 422, `unknown field "quantile"`},
	{"/v1/predict", `{"rows": [], "quantiles": 0.5}`, 422, "quantiles: expected a JSON array"},
	{"/v1/predict", `{"rows": [], "quantiles": [95]}`, 422, "between 0 and 1"},
	{"/v1/predict", `{"rows": [], "mixture": true, "modes": 1}`, 422, "mixture"},
	{"/v1/predict", `{"rows": [`, 400, "not JSON"},
	{"/v1/predict", `{"rows": []} {}`, 400, "after top-level value"},
	{"/v1/predict", `{"rows": [` + strings.Repeat(house+",", 5) + house + `]}`, 413, "limit of 5 rows"},
	{
		"/v1/predict",
		`{"rows": [` + house + `,` + house + `], "grid": {"low": 0, "high": 1, "points": 100}}`,
		413,
		"limit of 100 values",
	},
	{"/v1/predict", `{"rows": [], "modes": 2.5}`, 422, "modes: expected a JSON integer"},
	{"/v1/predict", `{"rows": [], "intervals": 2}`, 422, `so it needs "densest"`},
	{"/v1/predict", `{"rows": [], "keep_as_text": true}`, 422, `so it needs "keep"`},
	{"/v1/predict", `{"rows": [], "by": ["town"]}`, 422, `need "over": "total"`},
	{"/v1/predict", `{"rows": [], "over": "max"}`, 422, `can only be "total"`},
	{"/v1/predict", `{"rows": [` + house + `], "over": "total", "draws": 1000000}`, 413, "MB of memory"},
	{"/v1/predict", `{"rows": [` + house + `], "quantiles": ["area"]}`, 422, `rows[0]: column "area": a level`},
	{"/v1/explain", `{"rows": [], "of": "q7"}`, 422, "can't be explained"},
	{"/v1/read", "area,town,sold\nlarge,Ames,\n1,Ames,\n", 422, `text:2: column "area": "large" is not a number`},
	{"/v1/read", "area,town,sold\n" + strings.Repeat("1,Ames,2024-01-01\n", 6), 413, "limit of 5 rows"},
	{"/v1/read", "\x1f\x8b\x08", 415, "not text"},
	{"/v1/predict", `{"rows": [], "cdf": [` + strings.Repeat("1,", 600) + `1]}`, 413, "more than 512"},
	{"/v1/predict", strings.Repeat(" ", 5000), 413, "limit of 4096 bytes"},
	{"/v1/predict", "", 405, "takes POST"},
	{"/v1/sample", `{"rows": [` + house + `], "draws": 2000000000}`, 413, "draws"},
	{"/v1/sample", `{"rows": [` + house + `], "draws": 0}`, 422, "draws"},
	{"/v2/predict", "{}", 404, "no such route"},
}

var tight = Options{MaxBodyBytes: 4096, MaxRows: 5, MaxValues: 100, MaxMemory: 64 << 20}

func TestBadRequestsSayWhatIsWrong(t *testing.T) {
	h := must(New(houses(), tight))
	for _, c := range badRequests {
		var got problem
		response := ask(h, c.path, c.body)
		if json.Unmarshal(response.Body.Bytes(), &got) != nil || response.Code != c.status ||
			!strings.Contains(got.Detail, c.detail) {
			t.Errorf("%.100s: got %d %s, want %d and %s", c.body, response.Code, response.Body, c.status, c.detail)
		}
		if strings.Contains(got.Detail, "--") {
			t.Errorf("%s names a flag", got.Detail)
		}
		hasPlace := got.Row != nil && strings.HasPrefix(got.Detail, fmt.Sprintf("rows[%d]: column %q", *got.Row, got.Column))
		if strings.Contains(c.detail, "]: column") && !hasPlace {
			t.Errorf("the place is missing from %s", response.Body)
		}
	}
}

func FuzzRequest(f *testing.F) {
	for _, c := range badRequests {
		f.Add(c.body)
	}
	f.Add(
		`{"rows": [` + house + `], "modes": 2, "densest": [0.9], "given": {"rent": 1e300},
			"mean_between": [{"low": 1}], "keep": ["sold"]}`,
	)
	f.Add(
		`{"history": [{"shop": "a", "day": "2024-01-01", "promotion": 0, "sold": 1e300},
			{"shop": "a", "day": "2024-01-02", "promotion": 1, "sold": null}], "horizon": 1}`,
	)
	var log bytes.Buffer
	opts := tight
	opts.Logger = slog.New(slog.NewTextHandler(&log, nil))
	handlers := map[bool]*Handler{false: must(New(houses(), opts)), true: must(New(forecaster(), opts))}
	f.Fuzz(func(t *testing.T, body string) {
		for _, op := range operations {
			if got := ask(
				handlers[op.forSeries],
				op.path,
				body,
			); got.Code >= 500 || !json.Valid(got.Body.Bytes()) ||
				log.Len() > 0 {
				t.Fatalf("%s: %d %s\n%s", op.path, got.Code, got.Body, &log)
			}
		}
	})
}

func TestAMessageForTheCommandIsReworded(t *testing.T) {
	options := []option{{key: "keep_as_text"}}
	for message, want := range map[string]string{
		`it needs --keep-as-text`:                      `it needs "keep_as_text"`,
		`"a; --b" is bad; pass --missing "c; d"; stop`: `"a; --b" is bad; stop`,
		`x--y has no --sum`:                            `x--y has no sum`,
	} {
		if got := withoutFlags(message, options); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAllowListsEveryMethod(t *testing.T) {
	h := must(New(houses(), Options{}))
	if got := ask(h, "/v1/model", "{}").Header().Get("Allow"); got != "GET, HEAD" {
		t.Errorf("got %q", got)
	}
}

func TestAccess(t *testing.T) {
	locked, local := must(New(houses(), Options{Token: "sesame"})), must(New(houses(), Options{LocalOnly: true}))
	for _, c := range []struct {
		h          *Handler
		url, body  string
		name, text string // of a header
		status     int
	}{
		{locked, "/v1/model", "", "Authorization", "Bearer sesame", 200},
		{locked, "/v1/model", "", "Authorization", "Bearer sesam", 401},
		{locked, "/v1/predict", "{}", "Authorization", "Basic sesame", 401},
		{locked, "/metrics", "", "Accept", "*/*", 401},
		{locked, "/openapi.json", "", "Accept", "*/*", 401},
		{locked, "/healthz", "", "Accept", "*/*", 200},
		{locked, "/", "", "Accept", "*/*", 200},
		{local, "http://localhost:8080/v1/model", "", "Accept", "*/*", 200},
		{local, "http://[::1]:8080/v1/model", "", "Accept", "*/*", 200},
		{local, "http://127.0.0.1.example/v1/model", "", "Accept", "*/*", 403},
		{local, "http://localhost/v1/predict", "{}", "Sec-Fetch-Site", "cross-site", 403},
	} {
		if got := ask(c.h, c.url, c.body, c.name, c.text); got.Code != c.status {
			t.Errorf("%s with %s: %s gave %d, want %d", c.url, c.name, c.text, got.Code, c.status)
		}
	}
}

func TestMetricsHoldNothingFromRequests(t *testing.T) {
	h := must(New(houses(), Options{}))
	ask(h, "/v1/predict", `{"rows": [`+house+`,`+house+`]}`)
	ask(h, "/v1/predict", `{"rows": [{"area": "secret"}]}`)
	ask(h, "/secret", "")
	got := ask(h, "/metrics", "").Body.String()
	for _, want := range []string{
		`{code="200",route="/v1/predict"} 1`,
		`{code="422",route="/v1/predict"} 1`,
		`{code="404",route="other"} 1`,
		"mixden_rows_total 2",
	} {
		if !strings.Contains(got, want) || strings.Contains(got, "secret") {
			t.Fatalf("want %s and no secret in\n%s", want, got)
		}
	}
}

func TestTimeouts(t *testing.T) {
	h := must(New(houses(), Options{Timeout: time.Nanosecond}))
	if got := ask(h, "/v1/predict", `{"rows": [`+house+`]}`); got.Code != 503 {
		t.Errorf("slow work got %d %s", got.Code, got.Body)
	}
	server := httptest.NewServer(h)
	defer server.Close()
	conn := startUpload(server.Listener, 10)
	defer conn.Close()
	if got := must(http.ReadResponse(bufio.NewReader(conn), nil)); got.StatusCode != 408 {
		t.Errorf("a body that never came got %s", got.Status)
	}
}

func startUpload(listener net.Listener, size int) net.Conn {
	conn := must(net.Dial("tcp", listener.Addr().String()))
	fmt.Fprintf(conn, "POST /v1/predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n", size)
	return conn
}

// closing tells when it is closed.
type closing struct {
	net.Listener
	closed chan struct{}
}

func (c closing) Close() error {
	close(c.closed)
	return c.Listener.Close()
}

func TestServeDrains(t *testing.T) {
	h := must(New(houses(), Options{}))
	body := oneRow + strings.Repeat(" ", smallBodyBytes)
	listener, stopped := closing{must(net.Listen("tcp", "127.0.0.1:0")), make(chan struct{})}, make(chan error)
	ctx, stop := context.WithCancel(t.Context())
	go func() { stopped <- h.Serve(ctx, listener) }()
	conn := startUpload(listener, len(body))
	defer conn.Close()
	awaitInside(h, 1)
	stop()
	<-listener.closed
	must(io.WriteString(conn, body))
	if got, err := must(http.ReadResponse(bufio.NewReader(conn), nil)), <-stopped; got.StatusCode != 200 || err != nil {
		t.Errorf("got %s, and Serve returned %v", got.Status, err)
	}
}

func TestReloadLosesNoRequestAndSurvivesABadFile(t *testing.T) {
	path, body := filepath.Join(t.TempDir(), "model"), `{"rows": [`+house+`]}`
	models, h := []Model{
		houses(),
		fitHouses("area", "town", "price", []string{"Ames", "Boone"}, 1),
	}, must(
		New(houses(), Options{}),
	)
	want := map[string]string{} // by the model's id
	for _, model := range models {
		got := ask(must(New(model, Options{})), "/v1/predict", body)
		want[got.Header().Get("Mixden-Model")] = got.Body.String()
	}
	ctx, stop := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			for ctx.Err() == nil && !t.Failed() {
				if got := ask(h, "/v1/predict", body); got.Body.String() != want[got.Header().Get("Mixden-Model")] {
					t.Errorf("during a reload, got %d %s", got.Code, got.Body)
				}
				runtime.Gosched()
			}
		})
	}
	for i := range 10 {
		if err := errors.Join(models[i%2].Save(path), h.Reload(path)); err != nil {
			t.Error(err)
		}
	}
	before := ask(h, "/v1/predict", body).Body.String()
	must(0, os.Truncate(path, 1000))
	if h.Reload(path) == nil || ask(h, "/v1/predict", body).Body.String() != before ||
		before == ask(must(New(houses(), Options{})), "/v1/predict", body).Body.String() {
		t.Error("want the last good model after a bad file")
	}
	stop()
	clients.Wait()
	if got := ask(h, "/metrics", "").Body.String(); !strings.Contains(got, `mixden_reloads_total{result="failed"} 1`) {
		t.Errorf("the failure is not in\n%s", got)
	}
}
