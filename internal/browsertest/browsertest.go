// Package browsertest opens a page in headless Chromium for a test, and fails the
// test if the page writes an error to the console or asks for anything from elsewhere.
package browsertest

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

// Markup is text that shows if a page takes it for anything else.
const Markup = `<img src=x id=injected onerror="console.error(1)"></script></text>&amp;'`

// A Page is an open tab.
type Page struct {
	t   *testing.T
	ctx context.Context
}

// Open loads a URL. It skips the test if there is no Chromium on the PATH.
func Open(t *testing.T, address string) *Page {
	t.Helper()
	home, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	// The test's own context ends before its cleanups, which need the browser.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 2*time.Minute)
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options(t)...)
	ctx, closeTab := chromedp.NewContext(ctx)
	var watchers sync.WaitGroup
	t.Cleanup(func() {
		_ = chromedp.Cancel(ctx) // lets the browser tidy up; the next line ends it regardless
		closeTab()
		closeBrowser()
		cancel()
		watchers.Wait()
	})
	if err := chromedp.Do(ctx, chromedp.Navigate("about:blank")); err != nil {
		t.Fatal(err)
	}
	messages, requests := chromedp.Console(ctx), chromedp.Events(ctx, network.RequestWillBeSent)
	watchers.Go(func() {
		for message, err := range messages {
			if err == nil && (message.Type == chromedp.ConsoleError || message.IsException()) && !isLoginPrompt(message) {
				t.Errorf("the console says %v", message)
			}
		}
	})
	watchers.Go(func() {
		for event, err := range requests {
			if err == nil && !belongs(event.Request.URL, home) {
				t.Errorf("the page asked for %.200s", event.Request.URL)
			}
		}
	})
	if err := chromedp.Do(ctx, chromedp.Navigate(address)); err != nil {
		t.Fatal(err)
	}
	return &Page{t, ctx}
}

func options(t *testing.T) []chromedp.ExecAllocatorOption {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]), chromedp.ExecPath(path), chromedp.DisableGPU,
				chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
				chromedp.Flag("no-sandbox", os.Geteuid() == 0)) // as root, it won't start otherwise
		}
	}
	t.Skip("there is no Chromium on the PATH")
	return nil
}

// isLoginPrompt matches the browser's own line about a 401, which is how a page learns that it needs a token.
func isLoginPrompt(message chromedp.ConsoleMessage) bool {
	return message.Source == "network" && strings.Contains(message.Text, "status of 401")
}

// belongs reports whether a URL is inside the page or, if that came from a server, on that server.
func belongs(address string, home *url.URL) bool {
	u, err := url.Parse(address)
	return strings.HasPrefix(address, "data:") || strings.HasPrefix(address, "blob:") || address == home.String() ||
		err == nil && home.Host != "" && u.Host == home.Host
}

// Eval returns the value of a JavaScript expression as text. It waits for a promise.
func (p *Page) Eval(expression string) string {
	p.t.Helper()
	text, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("(async () => String(await ("+expression+")))()", chromedp.EvalAwaitPromise))
	if err != nil {
		p.t.Fatalf("%s: %v", expression, err)
	}
	return text
}

// Await returns once a JavaScript expression is true.
func (p *Page) Await(expression string) {
	p.t.Helper()
	for p.Eval("Boolean("+expression+")") != "true" {
		time.Sleep(10 * time.Millisecond)
	}
}
