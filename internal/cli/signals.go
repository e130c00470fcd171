package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"
)

var errInterrupted = errors.New("interrupted")

// stopSignals are Ctrl-C, SIGTERM and the hang-up of a terminal, unless nohup has had that ignored.
var stopSignals = func() []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}()

// interruptible returns a context that one of stopSignals ends, for work that has
// something to save or remove. At other times, and on a later signal, the process
// just ends, even if it is waiting for input.
func interruptible(parent context.Context) (_ context.Context, release func()) {
	return untilSignal(parent, stopSignals...)
}

// untilSignal is interruptible for other signals.
func untilSignal(parent context.Context, signals ...os.Signal) (_ context.Context, release func()) {
	const echo = time.Second // timeout(1) and its kin send each signal twice: to the process, then to its group
	ctx, stop := signal.NotifyContext(parent, signals...)
	unwatch := context.AfterFunc(ctx, func() { time.AfterFunc(echo, stop) })
	return ctx, func() {
		if unwatch() {
			stop()
		}
	}
}
