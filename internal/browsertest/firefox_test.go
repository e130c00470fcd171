package browsertest

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/mixden/mixden/server"
)

// A firefox is a browser with one tab, driven over WebDriver BiDi.
type firefox struct {
	page
	ctx       context.Context
	socket    *websocket.Conn
	calls     int
	tab       string
	downloads string
}

type object = map[string]any

// preferences save files without asking, and keep the browser off the network.
const preferences = `
user_pref("browser.download.folderList", 2);
user_pref("browser.download.dir", %q);
user_pref("browser.download.useDownloadDir", true);
user_pref("browser.download.always_ask_before_handling_new_types", false);
user_pref("browser.region.network.url", "");
user_pref("browser.topsites.contile.enabled", false);
user_pref("dom.push.connection.enabled", false);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.dns.disabled", true);
`

func startFirefox(t *testing.T) *firefox {
	path := findBrowser(t, "firefox", "firefox-esr")
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), 3*time.Minute)
	f := &firefox{ctx: ctx, downloads: t.TempDir()}
	f.page = page{t, f.evaluate}
	profile := t.TempDir()
	must(0, os.WriteFile(filepath.Join(profile, "user.js"), fmt.Appendf(nil, preferences, f.downloads), 0o600))

	command := exec.CommandContext(ctx, path, "--headless", "--no-remote", "--profile", profile,
		"--remote-debugging-port", "0", "about:blank")
	log := must(command.StderrPipe())
	must(0, command.Start())
	t.Cleanup(func() {
		if f.socket == nil || f.call("browser.close", object{}, nil) != nil {
			cancel()
		}
		_ = command.Wait() // how it ended is no fault of the pages
		cancel()
	})
	f.socket, _, _ = websocket.Dial(ctx, listeningAddress(log)+"/session", nil)
	if f.socket == nil {
		t.Fatal("Firefox didn't accept a session")
	}
	f.socket.SetReadLimit(-1)
	must(0, f.call("session.new", object{"capabilities": object{}}, nil))
	var tree struct{ Contexts []struct{ Context string } }
	must(0, f.call("browsingContext.getTree", object{}, &tree))
	f.tab = tree.Contexts[0].Context
	return f
}

// listeningAddress reads the address that the browser announces, and discards the rest of its log.
func listeningAddress(log io.Reader) string {
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if _, address, ok := strings.Cut(lines.Text(), "WebDriver BiDi listening on "); ok {
			go io.Copy(io.Discard, log) //nolint:errcheck // it ends with the browser
			return address
		}
	}
	return ""
}

// call decodes a command's result into dst, which may be nil. No events come between, as none are subscribed to.
func (f *firefox) call(method string, params object, dst any) error {
	f.calls++
	if err := wsjson.Write(f.ctx, f.socket, object{"id": f.calls, "method": method, "params": params}); err != nil {
		return err
	}
	var reply struct {
		Error, Message string
		Result         json.RawMessage
	}
	switch err := wsjson.Read(f.ctx, f.socket, &reply); {
	case err != nil:
		return err
	case reply.Error != "":
		return fmt.Errorf("%s: %s: %s", method, reply.Error, reply.Message)
	case dst == nil:
		return nil
	}
	return json.Unmarshal(reply.Result, dst)
}

func (f *firefox) evaluate(expression string) (string, error) {
	var outcome struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	params := object{
		"expression":     expression,
		"target":         object{"context": f.tab},
		"awaitPromise":   true,
		"userActivation": true,
	}
	err := f.call("script.evaluate", params, &outcome)
	if outcome.ExceptionDetails != nil {
		err = errors.New(outcome.ExceptionDetails.Text)
	}
	return outcome.Result.Value, err
}

func (f *firefox) open(address string) {
	must(0, f.call("browsingContext.navigate", object{"context": f.tab, "url": address, "wait": "complete"}, nil))
}

// saved waits for a download to be whole.
func (f *firefox) saved(name string, whole func(content string) bool) {
	f.t.Helper()
	eventually(f.t, func() bool {
		content, _ := os.ReadFile(filepath.Join(f.downloads, name))
		return whole(string(content))
	}, func() string { return name + " was not saved whole" })
}

func TestBothPagesWorkInFirefox(t *testing.T) {
	f := startFirefox(t)

	f.open(serve(t, charges(), server.Options{}).page)
	f.enter("#input-0", "37")
	f.enter(".threshold", "15000")
	f.awaitText(".chance dd", percent(chargesAt(37).Survival(15000)))
	f.expectLegible()

	f.open(serve(t, forecaster(), server.Options{}).page)
	f.await(`$("textarea")`)
	f.enter("textarea", asCSV(sales(120, 7)))
	f.await(`$("path.inner")`)

	f.open(reportFile(t, charges(), policies(300, 1)))
	f.expectLegible()
	f.click("#density [value=png]")
	f.saved("density.png", func(content string) bool {
		picture, err := png.Decode(strings.NewReader(content))
		return err == nil && picture.Bounds().Dx() > 900
	})
	f.click("#density [value=svg]")
	f.saved("density.svg", func(content string) bool {
		return strings.Contains(content, ">charges along age</text>") && strings.HasSuffix(content, "</svg>")
	})
}
