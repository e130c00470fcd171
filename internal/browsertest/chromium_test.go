package browsertest

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/png"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

// One Chromium serves all the tests, from the first that needs it.
var (
	chromium     context.Context
	stopChromium = func() {}
)

func TestMain(m *testing.M) {
	m.Run()
	stopChromium()
}

func startChromium(t *testing.T) {
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(findBrowser(t, "chromium", "chromium-browser", "google-chrome")),
		chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0)) // as root, it won't start otherwise
	allocator, kill := chromedp.NewExecAllocator(context.Background(), options...)
	chromium, _ = chromedp.NewContext(allocator) // the allocator's end is its end too
	stopChromium = func() {
		_ = chromedp.Cancel(chromium) // lets the browser tidy up; the next line ends it regardless
		kill()
	}
	if err := chromedp.Do(chromium); err != nil {
		t.Fatal(err)
	}
}

// A chromiumPage fails its test if the page throws, writes an error, or asks for anything from elsewhere.
type chromiumPage struct {
	page
	ctx context.Context
}

func openChromium(t *testing.T, address string) *chromiumPage {
	t.Helper()
	if chromium == nil {
		startChromium(t)
	}
	ctx, closeTab := chromedp.NewContext(chromium)
	var watchers sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		watchers.Wait()
	})
	run := func(expression string) (string, error) {
		return chromedp.Run(ctx, chromedp.Evaluate[string](expression, chromedp.EvalAwaitPromise))
	}
	p := &chromiumPage{page{t, run}, ctx}
	p.resize(1200)
	messages := chromedp.Console(ctx)
	watchers.Go(func() {
		for message, err := range messages {
			// The browser's own lines about failed requests are no fault: tests cause those.
			if err == nil && (message.Type == chromedp.ConsoleError || message.IsException()) && message.Source != "network" {
				t.Errorf("the console says %v", message)
			}
		}
	})
	requests := chromedp.Events(ctx, network.RequestWillBeSent)
	watchers.Go(func() {
		for event, err := range requests {
			if err == nil && !belongs(event.Request.URL, must(url.Parse(address))) {
				t.Errorf("the page asked for %.200s", event.Request.URL)
			}
		}
	})
	must(0, chromedp.Do(ctx, chromedp.Navigate(address)))
	return p
}

// belongs reports whether a URL is inside the page or, if that came from a server, on that server.
func belongs(address string, home *url.URL) bool {
	if strings.HasPrefix(address, "data:") || strings.HasPrefix(address, "blob:") || address == home.String() {
		return true
	}
	u, err := url.Parse(address)
	return err == nil && home.Host != "" && u.Host == home.Host
}

func (p *chromiumPage) resize(width int64) {
	must(0, chromedp.Do(p.ctx, chromedp.EmulateViewport(width, 900)))
}

func (p *chromiumPage) setScheme(scheme string) {
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	must(chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features}))
}

// reloadIn loads the page again, in a browser whose clock is in a zone.
func (p *chromiumPage) reloadIn(zone string) {
	must(chromedp.Call(p.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone}))
	must(0, chromedp.Do(p.ctx, chromedp.Reload()))
}

// photograph scrolls to the element that an expression gives, and returns its pixels, placed as in the window.
func (p *chromiumPage) photograph(expression string) image.Image {
	p.t.Helper()
	var box struct{ Left, Top, Right, Bottom float64 }
	p.eval(&box, `[`+expression+`].map((node) => (node.scrollIntoView(), node.getBoundingClientRect()))[0]`)
	window := must(png.Decode(bytes.NewReader(must(chromedp.Run(p.ctx, chromedp.CaptureScreenshot())))))
	inner := image.Rect(int(box.Left)+1, int(box.Top)+1, int(box.Right)-1, int(box.Bottom)-1)
	return window.(interface {
		SubImage(image.Rectangle) image.Image
	}).SubImage(inner)
}

func lightness(c color.Color) uint8 { return color.GrayModel.Convert(c).(color.Gray).Y }

// expectSwatches checks that each swatch in an element has the colour in which its band is painted. pairs is an
// expression that lists each swatch's element with its band's path. It must list so many.
func (p *chromiumPage) expectSwatches(element, pairs string, count int) {
	p.t.Helper()
	picture := p.photograph(element)
	var points [][2]image.Point
	p.eval(&points, pairs+`.map(([swatch, band]) => {
		const middle = ({ x, y, width, height }) => ({ x: Math.round(x + width / 2), y: Math.round(y + height / 2) });
		const box = band.getBoundingClientRect();
		const around = [[-1, -1], [-1, 2], [2, -1], [2, 2], [0.5, 0.5]];
		for (let x = Math.floor(box.right) - 6; x > box.left; x -= 7) {
			for (let y = Math.ceil(box.top); y < box.bottom; y++) {
				const onTop = around.every(([dx, dy]) => document.elementFromPoint(x + dx, y + dy) === band);
				if (onTop) return [middle(swatch.getBoundingClientRect()), { x, y }];
			}
		}
		throw new Error("a band is nowhere in view");
	})`)
	shades := map[color.Color]bool{}
	for _, pair := range points {
		swatch, band := picture.At(pair[0].X, pair[0].Y), picture.At(pair[1].X, pair[1].Y)
		shades[band] = true
		if swatch != band {
			p.t.Errorf("a swatch is %v, and its band %v", swatch, band)
		}
	}
	if len(shades) != count {
		p.t.Errorf("the bands have %d shades, want %d", len(shades), count)
	}
}
