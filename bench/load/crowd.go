package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"time"
)

type object = map[string]any

// request spells out a whole request once, since the client shares its cores with the server. Spaces bring the body
// up to a size.
func request(route string, fields object, size int) []byte {
	body, _ := json.Marshal(fields) // they came from JSON
	body = append(body, slices.Repeat([]byte(" "), max(size-len(body), 0))...)
	const form = "POST /v1/%s HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: %d\r\n\r\n%s"
	return fmt.Appendf(nil, form, route, len(body), body)
}

// A crowd is some clients that all make the same request, within the default limits, again and again.
type crowd struct {
	name    string
	clients int
	request []byte
	manner  manner
}

// A manner is how a client deals with one request. It returns the status, or 0 if it saw none.
type manner func(ctx context.Context, conn net.Conn, request []byte) int

func crowds(rows []object) []crowd {
	const largestBody = 8 << 20
	most := slices.Repeat(rows, 100)
	levels := make([]float64, 512)
	for i := range levels {
		levels[i] = float64(i+1) / 513
	}
	searches := request("predict", object{"rows": rows[:64], "densest": levels}, 0)
	draws := request("sample", object{"rows": rows, "draws": 4000}, 0)
	padded := request("predict", object{"rows": most}, largestBody)
	return []crowd{
		{"many", 400, request("predict", object{"rows": most[:300]}, 0), patient},
		{"blanks", 8, request("predict", object{"rows": withBlanks(most)}, 0), patient},
		{"8 MB bodies", 100, padded, patient},
		{"mixtures", 8, request("predict", object{"rows": most[:2000], "mixture": true}, 0), patient},
		{"totals", 8, request("predict", object{"rows": most, "over": "total"}, 0), patient},
		{"explanations", 8, request("explain", object{"rows": most[:1000]}, 0), patient},
		{"vanishing", 16, searches, vanishing},
		{"not reading", 32, draws, notReading},
		{"stalled", 32, padded, stalled},
		{"stalled small", 300, request("predict", object{"rows": rows[:1]}, 1000), stalled},
	}
}

// withBlanks returns rows that lack one input, so that the model has to impute it.
func withBlanks(rows []object) []object {
	names := slices.Sorted(maps.Keys(rows[0]))
	blanked := make([]object, len(rows))
	for i, row := range rows {
		blanked[i] = maps.Clone(row)
		blanked[i][names[i%len(names)]] = nil
	}
	return blanked
}

// patient reads the whole answer.
func patient(_ context.Context, conn net.Conn, request []byte) int {
	status, _ := exchange(conn, bufio.NewReader(conn), request)
	return status
}

// vanishing leaves while the server is at work.
func vanishing(ctx context.Context, conn net.Conn, request []byte) int {
	_, _ = conn.Write(request)
	pause(ctx, 200*time.Millisecond)
	return 0
}

// notReading reads the answer's header, and no more.
func notReading(ctx context.Context, conn net.Conn, request []byte) int {
	_, _ = conn.Write(request)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil) //nolint:bodyclose // closing would read it
	if err != nil {
		return 0
	}
	<-ctx.Done()
	return response.StatusCode
}

// stalled sends half of its request.
func stalled(ctx context.Context, conn net.Conn, request []byte) int {
	return patient(ctx, conn, request[:len(request)/2])
}

// drive runs one of a crowd's clients until ctx ends, and returns the statuses that it saw.
func (c crowd) drive(ctx context.Context, address string) (statuses []int) {
	for ctx.Err() == nil {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
		if err != nil {
			return statuses
		}
		narrow(conn)
		stop := context.AfterFunc(ctx, func() { conn.Close() })
		status := c.manner(ctx, conn, c.request)
		stop()
		conn.Close()
		if status != 0 {
			statuses = append(statuses, status)
		}
		if status != http.StatusOK {
			pause(ctx, time.Second) // as Retry-After asks
		}
	}
	return statuses
}

// narrow shrinks a client's socket buffers, which would otherwise hide a slow reader, and use up the memory that the
// kernel has for the server's sockets.
func narrow(conn net.Conn) {
	const size = 128 << 10
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetReadBuffer(size)
		_ = tcp.SetWriteBuffer(size)
	}
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

func exchange(conn net.Conn, reader *bufio.Reader, request []byte) (status int, err error) {
	_, _ = conn.Write(request) // a refusal may come before all of it is sent
	response, err := http.ReadResponse(reader, nil)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return response.StatusCode, err
}
