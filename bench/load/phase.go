package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// mostRequests bounds a phase, however fast the server is.
const mostRequests = 4_000_000

// A phase times one-row requests, beside any crowds.
type phase struct {
	name     string
	requests [][]byte
	length   time.Duration
	// rate is in requests a second. With 0, each connection sends its next as soon as it has an answer.
	rate   int
	reload bool
	crowds []crowd
}

// A tally is what a phase's clients saw.
type tally struct {
	sync.Mutex
	latencies []time.Duration // of the one-row requests
	statuses  map[int]int     // of the crowds'
	err       error
}

func printHeader() {
	fmt.Println("| Phase | One-row requests a second | p50, ms | p99, ms | Server's MB | The crowd's statuses |")
	fmt.Println("|---|---|---|---|---|---|")
}

func (s *server) run(ctx context.Context, p phase) error {
	// More threads would spin on the cores that are being measured, but with one a crowd would delay the timed clients.
	runtime.GOMAXPROCS(1 + 2*min(len(p.crowds), 1))
	start := time.Now()
	during, end := context.WithTimeout(ctx, p.length)
	defer end()
	t := tally{statuses: map[int]int{}}
	var clients sync.WaitGroup
	for i := range *connections {
		clients.Go(func() { t.addLatencies(p.drive(during, s.address, i, start)) })
	}
	for _, c := range p.crowds {
		for range c.clients {
			clients.Go(func() { t.addStatuses(c.drive(during, s.address)) })
		}
	}
	memory := s.watch(during, p.reload)
	clients.Wait()
	if t.err != nil || len(t.latencies) == 0 {
		return cmp.Or(t.err, errors.New("no request succeeded"))
	}
	slices.Sort(t.latencies)
	n := float64(len(t.latencies))
	quantile := func(level float64) float64 { return 1000 * t.latencies[int(level*(n-1))].Seconds() }
	fmt.Printf("| %s | %.0f | %.2f | %.2f | %.0f | %s |\n", p.name, n/p.length.Seconds(), quantile(0.5), quantile(0.99),
		memory/1e6, strings.Trim(fmt.Sprint(t.statuses), "map[]"))
	return s.awaitIdle(ctx)
}

// watch returns the most resident memory that the server showed before ctx ended. It can reload every second.
func (s *server) watch(ctx context.Context, reload bool) (memory float64) {
	for tick := 0; ctx.Err() == nil; tick++ {
		memory = max(memory, s.metric("process_resident_memory_bytes"))
		if reload && tick%4 == 2 {
			_ = s.process.Process.Signal(syscall.SIGHUP) // if it has died, the clients will say so
		}
		pause(ctx, time.Second/4)
	}
	return memory
}

// awaitIdle fails if work goes on for clients that have left.
func (s *server) awaitIdle(ctx context.Context) error {
	for range 100 {
		if s.metric("mixden_requests_in_flight") == 0 {
			return nil
		}
		pause(ctx, 100*time.Millisecond)
	}
	return errors.New("the server is still at work 10 s after its clients left")
}

func (t *tally) addLatencies(latencies []time.Duration, err error) {
	t.Lock()
	defer t.Unlock()
	t.latencies = append(t.latencies, latencies...)
	t.err = cmp.Or(t.err, err)
}

func (t *tally) addStatuses(statuses []int) {
	t.Lock()
	defer t.Unlock()
	for _, status := range statuses {
		t.statuses[status]++
	}
}

// drive runs one connection. A paced request is timed from when it was due, so a stall counts against all it delays.
func (p phase) drive(ctx context.Context, address string, index int, start time.Time) ([]time.Duration, error) {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	if err := conn.SetDeadline(start.Add(p.length + time.Minute)); err != nil {
		return nil, err
	}
	reader := bufio.NewReader(conn)
	var latencies []time.Duration
	for n := index; n < mostRequests && ctx.Err() == nil; n += *connections {
		due := time.Now()
		if p.rate > 0 {
			due = start.Add(time.Duration(n) * time.Second / time.Duration(p.rate))
			time.Sleep(time.Until(due))
		}
		status, err := exchange(conn, reader, p.requests[n%len(p.requests)])
		if err != nil {
			return nil, err
		}
		if status != http.StatusOK {
			return nil, fmt.Errorf("a one-row request got %d", status)
		}
		latencies = append(latencies, time.Since(due))
	}
	return latencies, nil
}
