//go:build cuda

package kernel

import (
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// A Call is a call of a kernel that was recorded and not run.
type Call struct {
	Name string
	Args []any // as the kernel received them
}

var (
	recorders  atomic.Int32 // calls of Record in progress
	recordings sync.Map     // from a thread's id to its *[]Call
)

// Record returns the calls of float32 kernels that work makes on this goroutine, and runs
// none of them. Other goroutines go on as usual.
//
// The calls can stand in for work only if it reads and writes its vectors through
// kernels alone, so that what it does next never depends on their contents.
func Record(work func()) []Call {
	runtime.LockOSThread() // so that the thread's id stands for the goroutine
	defer runtime.UnlockOSThread()
	var calls []Call
	thread := unix.Gettid()
	recordings.Store(thread, &calls)
	defer recordings.Delete(thread)
	recorders.Add(1)
	defer recorders.Add(-1)
	work()
	return calls
}

func recording() bool { return recorders.Load() > 0 && currentRecording() != nil }

func currentRecording() *[]Call {
	found, _ := recordings.Load(unix.Gettid())
	calls, _ := found.(*[]Call)
	return calls
}

func record(name string, args ...any) {
	calls := currentRecording()
	*calls = append(*calls, Call{name, args})
}
