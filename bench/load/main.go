// Command load starts mixden serve on loopback, under a cap on its memory, and measures it from the same machine.
//
//	go run ./bench/load [-binary FILE] [-model FILE] [-seconds 5] [-only PATTERN]
//
// With no model, it fits the default one to the robot-arm example. It sends traffic to no server but its own child,
// each phase is bounded in time and in requests, and the child is stopped at the end. It fails if the server dies,
// refuses a one-row request, or doesn't exit cleanly on SIGTERM. It runs on Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"
	"time"
)

var (
	binary      = flag.String("binary", "", "the mixden to run; by default it is built")
	modelPath   = flag.String("model", "", "a model of a table to serve")
	seconds     = flag.Int("seconds", 5, "the length of a phase, up to 60")
	connections = flag.Int("connections", 8, "the number of connections that send one-row requests, up to 128")
	rate        = flag.Int("rate", 10_000, "requests a second in the paced phase")
	capMB       = flag.Int("cap", 1000, "the server's memory limit in MB")
	only        = flag.String("only", "", "run only the phases that match this pattern")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *seconds < 1 || *seconds > 60 || *connections < 1 || *connections > 128 || *rate < 100 || *capMB < 100 {
		log.Fatal("a flag is out of range; see -help")
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, 20*time.Minute)
	defer cancel()
	folder, err := os.MkdirTemp("", "mixden-load")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	s, err := start(ctx, folder)
	if err != nil {
		return err
	}
	err = measure(ctx, s)
	return errors.Join(err, s.stop())
}

func measure(ctx context.Context, s *server) error {
	wanted, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	rows, err := s.rows()
	if err != nil {
		return err
	}
	printHeader()
	for _, p := range phases(rows) {
		if !wanted.MatchString(p.name) {
			continue
		}
		if err := s.run(ctx, p); err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
	}
	return nil
}

// phases starts with one-row requests alone. They then go on at a gentle pace, beside each crowd and beside all.
func phases(rows []object) []phase {
	const gentle = 200
	var single [][]byte
	for _, row := range rows {
		single = append(single, request("predict", object{"rows": []object{row}}, 0))
	}
	length := time.Duration(*seconds) * time.Second
	list := []phase{
		{name: "warm-up", length: time.Second},
		{name: "flat out", length: length, reload: true},
		{name: "paced", length: length, reload: true, rate: *rate},
	}
	all := crowds(rows)
	for c := range slices.Chunk(all, 1) {
		list = append(list, phase{name: c[0].name, length: length, rate: gentle, crowds: c})
	}
	list = append(list,
		phase{name: "all at once", length: 2 * length, rate: gentle, crowds: all},
		phase{name: "recovered", length: 2 * time.Second})
	for i := range list {
		list[i].requests = single
	}
	return list
}
