package browsertest

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"regexp"
	"testing"
	"time"
)

// markup is text that shows if a page takes it for anything else.
const markup = `<img src=x id=injected onerror="console.error(1)"></script></text>&amp;'`

// A page is an open tab of either browser.
type page struct {
	t *testing.T
	// run waits for a JavaScript expression that promises a string.
	run func(expression string) (string, error)
}

func findBrowser(t *testing.T, names ...string) string {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skipf("there is no %s on the PATH", names[0])
	return ""
}

// prelude defines what the tests' expressions may use.
const prelude = `
	const $ = (selector) => document.querySelector(selector);
	const $$ = (selector) => [...document.querySelectorAll(selector)];
	const visible = (node) => Boolean(node?.checkVisibility({ visibilityProperty: true }));
	const seen = (selector) => $$(selector).filter(visible).map((node) => node.textContent).join("\n");`

// eval decodes the value of a JavaScript expression into dst, which may be nil. It waits for a promise.
func (p *page) eval(dst any, expression string) {
	p.t.Helper()
	text, err := p.run(
		fmt.Sprintf("(async () => { %s return JSON.stringify(await (%s) ?? null); })()", prelude, expression),
	)
	if err == nil && dst != nil {
		err = json.Unmarshal([]byte(text), dst)
	}
	if err != nil {
		p.t.Fatalf("%s: %v", expression, err)
	}
}

func quote(text string) string { return string(must(json.Marshal(text))) }

// text returns the text of the elements that match a selector and are in view.
func (p *page) text(selector string) (text string) {
	p.t.Helper()
	p.eval(&text, "seen("+quote(selector)+")")
	return text
}

// eventually fails the test unless a condition comes to hold. The wait is long only so that a busy machine passes.
func eventually(t *testing.T, holds func() bool, fault func() string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal(fault())
		}
	}
}

// await returns once a JavaScript expression is true.
func (p *page) await(expression string) {
	p.t.Helper()
	holds := func() (ok bool) {
		p.eval(&ok, "Boolean("+expression+")")
		return ok
	}
	eventually(p.t, holds, func() string { return expression + " stayed false; the status is " + p.text("#status") })
}

// awaitText waits until the text in view under a selector matches a pattern, and returns the match and its groups.
func (p *page) awaitText(selector, pattern string) (match []string) {
	p.t.Helper()
	holds := func() bool {
		match = regexp.MustCompile(pattern).FindStringSubmatch(p.text(selector))
		return match != nil
	}
	eventually(p.t, holds, func() string {
		return fmt.Sprintf("%s shows %q, want %q; the status is %q", selector, p.text(selector), pattern, p.text("#status"))
	})
	return match
}

// enter sets a field as the user would.
func (p *page) enter(selector, value string) {
	p.t.Helper()
	p.await("$(" + quote(selector) + ")")
	p.eval(nil, fmt.Sprintf(`Object.assign($(%s), { value: %s }).dispatchEvent(new Event("input", { bubbles: true }))`,
		quote(selector), quote(value)))
}

func (p *page) click(selector string) {
	p.t.Helper()
	p.await("$(" + quote(selector) + ")")
	p.eval(nil, "$("+quote(selector)+").click()")
}

// expectNone fails the test with whatever a JavaScript expression lists.
func (p *page) expectNone(fault, expression string) {
	p.t.Helper()
	var found []any
	p.eval(&found, expression)
	if len(found) > 0 {
		p.t.Errorf("%s: %.600s", fault, fmt.Sprint(found))
	}
}

// expectLegible measures the charts' text as it is painted, and the page's width.
func (p *page) expectLegible() {
	p.t.Helper()
	const labels = `$$("svg text:not(.title)").filter(visible)`
	p.await(labels + ".length > 5")
	p.expectNone("text is under 10.5 px", labels+`.filter((text) => {
		const { a, b } = text.getScreenCTM();
		return parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b) < 10.5;
	}).map((text) => text.textContent)`)
	p.expectNone("labels collide or are cut off", `[...Map.groupBy(`+labels+`, (text) => text.ownerSVGElement)]
		.flatMap(([svg, texts]) => {
			const slack = 2.5; // a line's box is taller than its letters
			const frame = svg.getBoundingClientRect();
			const boxes = texts.map((text) => text.getBoundingClientRect());
			const meet = (a, b) => Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top, b.bottom - a.top) > slack;
			const cut = (a) => Math.max(frame.left - a.left, a.right - frame.right, a.bottom - frame.bottom) > slack;
			return texts.filter((_, i) => cut(boxes[i]) || boxes.slice(0, i).some((box) => meet(box, boxes[i])));
		}).map((text) => text.textContent)`)
	p.expectNone("the page scrolls sideways", `[document.documentElement.scrollWidth].filter((w) => w > innerWidth)`)
}
