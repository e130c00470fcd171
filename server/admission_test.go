package server

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"
)

const oneRow = `{"rows": [` + house + `]}`

func manyRows(n int, options string) string {
	return `{"rows": [` + strings.Repeat(house+",", n-1) + house + `]` + options + `}`
}

func await(condition func() bool) {
	for !condition() {
		time.Sleep(time.Millisecond)
	}
}

func awaitInside(h *Handler, requests int64) {
	await(func() bool { return h.admission.inFlight() == requests })
}

// takeAll takes the whole of a budget, as long requests would. It fails unless all of that is free.
func takeAll(t *testing.T, b *budget) share {
	t.Helper()
	if !b.free.TryAcquire(b.size) {
		t.Fatal("a share was never given back")
	}
	return share{b, b.size}
}

func checkAllIsFree(t *testing.T, h *Handler) {
	t.Helper()
	awaitInside(h, 0)
	a := h.admission
	for _, b := range []*budget{a.small.turns, a.large.turns, a.bodies, a.answers} {
		all := takeAll(t, b)
		all.shrinkTo(0)
	}
}

func TestPastItsLimitItRefusesAndRecovers(t *testing.T) {
	h := must(New(houses(), Options{MaxConcurrent: 1, MaxWaiting: 2}))
	turns := takeAll(t, h.admission.small.turns)
	var waiting sync.WaitGroup
	for range 3 {
		waiting.Go(func() {
			if got := ask(h, "/v1/predict", oneRow); got.Code != 200 {
				t.Errorf("a request that waited got %d", got.Code)
			}
		})
	}
	awaitInside(h, 3)
	got := ask(h, "/v1/predict", oneRow)
	if got.Code != 503 || got.Header().Get("Retry-After") == "" || ask(h, "/healthz", "").Code != 200 {
		t.Errorf("one too many got %d %v", got.Code, got.Header())
	}
	turns.shrinkTo(0)
	waiting.Wait()
	checkAllIsFree(t, h)
}

func TestALargeRequestWaitsForWhatItNeedsAndASmallOneNeverDoes(t *testing.T) {
	h := must(New(houses(), Options{}))
	a := h.admission
	costly := manyRows(2, `, "densest": [0.1, 0.2, 0.3, 0.4, 0.5, 0.6]`)
	for _, c := range []struct {
		lacking *budget
		body    string
	}{
		{a.bodies, oneRow + strings.Repeat(" ", smallBodyBytes)},
		{a.large.turns, costly},
		{a.answers, costly},
	} {
		all := takeAll(t, c.lacking)
		status := make(chan int)
		go func() { status <- ask(h, "/v1/predict", c.body).Code }()
		await(func() bool { return c.lacking.waiting.Load() == 1 })
		answers(t, h, "/v1/predict", oneRow)
		all.shrinkTo(0)
		if got := <-status; got != 200 {
			t.Errorf("the large request got %d", got)
		}
		checkAllIsFree(t, h)
	}
}

func TestStalledBodiesAndShortRowsLeaveRoomForOneRow(t *testing.T) {
	h := must(New(houses(), Options{MaxConcurrent: 1, MaxWaiting: 1}))
	turns := takeAll(t, h.admission.large.turns)
	var clients sync.WaitGroup
	var stalled []*io.PipeWriter
	for range 2 {
		body, writer := io.Pipe()
		clients.Go(func() { h.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest("POST", "/v1/predict", body)) })
		must(writer.Write([]byte("{")))
		stalled = append(stalled, writer)
		clients.Go(func() { ask(h, "/v1/predict", manyRows(smallObjects, "")) })
	}
	await(func() bool { return h.admission.large.turns.waiting.Load() == 2 })
	answers(t, h, "/v1/predict", oneRow)
	turns.shrinkTo(0)
	for _, writer := range stalled {
		writer.Close()
	}
	clients.Wait()
	checkAllIsFree(t, h)
}

func TestABodyOfUnstatedLengthHasTheSameLimits(t *testing.T) {
	h := must(New(houses(), Options{MaxBodyBytes: 2 * smallBodyBytes}))
	for size, want := range map[int]int{smallBodyBytes: 200, 2 * smallBodyBytes: 200, 2*smallBodyBytes + 1: 413} {
		body := io.MultiReader(strings.NewReader(strings.Repeat(" ", size-len(oneRow)) + oneRow))
		response := httptest.NewRecorder()
		h.ServeHTTP(response, httptest.NewRequest("POST", "/v1/predict", body))
		if response.Code != want {
			t.Errorf("%d bytes got %d %s", size, response.Code, response.Body)
		}
	}
	checkAllIsFree(t, h)
}

// lengthy asks for a minute of work.
func lengthy() string {
	levels := make([]string, 100)
	for i := range levels {
		levels[i] = fmt.Sprint(float64(i+1) / 200)
	}
	return manyRows(1500, `, "intervals": 1, "densest": [`+strings.Join(levels, ",")+`]`)
}

func TestWorkStopsAtTheTimeoutAndWhenTheClientLeaves(t *testing.T) {
	h := must(New(houses(), Options{Timeout: 100 * time.Millisecond}))
	body := lengthy()
	if got := ask(h, "/v1/predict", body); got.Code != 503 {
		t.Errorf("slow work got %d %.200s", got.Code, got.Body)
	}

	h = must(New(houses(), Options{Timeout: time.Hour}))
	ctx, leave := context.WithCancel(t.Context())
	go func() {
		await(func() bool { return h.admission.large.inside.Load() == 1 })
		leave()
	}()
	response := httptest.NewRecorder()
	h.ServeHTTP(response, httptest.NewRequestWithContext(ctx, "POST", "/v1/predict", strings.NewReader(body)))
	if response.Code != statusClientLeft {
		t.Errorf("a client that left got %d", response.Code)
	}
	checkAllIsFree(t, h)
}

func TestAClientThatDoesNotReadHoldsNoTurnAndIsCutOffWhenItsMemoryIsWanted(t *testing.T) {
	h := must(New(houses(), Options{MaxConcurrent: 1, Timeout: time.Hour}))
	server := httptest.NewServer(h)
	defer server.Close()
	name := strings.Repeat("n", 1000) // which makes an answer of 30 MB with little work
	body := fmt.Sprintf(`{"rows": [%s, %q: 1}], "keep": [%[2]q], "draws": 30000}`, strings.TrimSuffix(house, "}"), name)
	conn := must(net.Dial("tcp", server.Listener.Addr().String()))
	defer conn.Close()
	fmt.Fprintf(conn, "POST /v1/sample HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
	response := must(http.ReadResponse(bufio.NewReader(conn), nil))

	answers(t, h, "/v1/predict", manyRows(1000, ""))
	if h.admission.inFlight() != 1 {
		t.Error("it was cut off while there was room")
	}
	all := must(h.admission.answers.take(t.Context(), h.admission.answers.size))
	all.shrinkTo(0)
	if n, _ := io.Copy(io.Discard, response.Body); n >= response.ContentLength {
		t.Errorf("it got all its %d bytes", n)
	}
	checkAllIsFree(t, h)
}
