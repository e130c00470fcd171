package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"syscall"
	"time"
)

// mostRequests bounds a phase, however fast the server is.
const mostRequests = 4_000_000

// A phase keeps some connections busy for a time.
type phase struct {
	name        string
	requests    [][]byte
	connections int
	length      time.Duration
	// rate is in requests a second. With 0, each connection sends its next as soon as it has an answer.
	rate              int
	reload, mayRefuse bool
}

// A tally is what one connection saw.
type tally struct {
	latencies []time.Duration // of the successes
	statuses  map[int]int
	err       error
}

func (s *server) run(ctx context.Context, p phase) error {
	const reloads, resident, processor = `mixden_reloads_total{result="ok"}`, "process_resident_memory_bytes", "process_cpu_seconds_total"
	reloadsBefore, processorBefore := s.metric(reloads), s.metric(processor)
	start, tallies := time.Now(), make([]tally, p.connections)
	var clients sync.WaitGroup
	for i := range tallies {
		clients.Go(func() { tallies[i].err = tallies[i].drive(ctx, s.address, p, i, start) })
	}
	var memory []int
	for at := time.Second / 2; at < p.length && ctx.Err() == nil; at += time.Second {
		time.Sleep(time.Until(start.Add(at)))
		if memory = append(memory, int(s.metric(resident)/1e6)); p.reload {
			_ = s.process.Process.Signal(syscall.SIGHUP) // a failure shows in the count of reloads
		}
	}
	clients.Wait()
	elapsed, total := time.Since(start), tally{statuses: map[int]int{}}
	for _, t := range tallies {
		total.latencies, total.err = append(total.latencies, t.latencies...), cmp.Or(total.err, t.err)
		for status, count := range t.statuses {
			total.statuses[status] += count
		}
	}
	if len(total.latencies) == 0 {
		return cmp.Or(total.err, errors.New("no request succeeded"))
	}
	slices.Sort(total.latencies)
	n := float64(len(total.latencies))
	quantile := func(level float64) float64 { return 1000 * total.latencies[int(level*(n-1))].Seconds() }
	fmt.Printf("%-10s %9.0f %8.2f %8.2f %8.1f %8.0f %8.0f  %-12s %v\n", p.name, n/elapsed.Seconds(), quantile(0.5), quantile(0.99), quantile(1),
		1e6*(s.metric(processor)-processorBefore)/n, s.metric(reloads)-reloadsBefore,
		fmt.Sprint(memory[0], "/", slices.Max(memory), "/", memory[len(memory)-1]), total.statuses)
	return total.err
}

// drive runs one connection. A paced request is timed from when it was due, so a stall counts against all that it delays.
func (t *tally) drive(ctx context.Context, address string, p phase, index int, start time.Time) error {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.SetDeadline(start.Add(p.length + time.Minute)); err != nil {
		return err
	}
	t.statuses = map[int]int{}
	reader := bufio.NewReader(conn)
	for n := index; n < mostRequests && ctx.Err() == nil && time.Since(start) < p.length; n += p.connections {
		due := time.Now()
		if p.rate > 0 {
			due = start.Add(time.Duration(n) * time.Second / time.Duration(p.rate))
			time.Sleep(time.Until(due))
		}
		status, err := exchange(conn, reader, p.requests[n%len(p.requests)])
		if err != nil {
			return err
		}
		switch t.statuses[status]++; {
		case status == http.StatusOK:
			t.latencies = append(t.latencies, time.Since(due))
		case status == http.StatusServiceUnavailable && p.mayRefuse:
			time.Sleep(100 * time.Millisecond)
		default:
			return fmt.Errorf("the server answered %d", status)
		}
	}
	return ctx.Err()
}

func exchange(conn net.Conn, reader *bufio.Reader, request []byte) (status int, err error) {
	if _, err := conn.Write(request); err != nil {
		return 0, err
	}
	response, err := http.ReadResponse(reader, nil)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return response.StatusCode, err
}
