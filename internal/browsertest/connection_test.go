package browsertest

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/server"
)

func TestNoOldNumberStaysBesideNewInputs(t *testing.T) {
	site := serve(t, charges(), server.Options{})
	p := openChromium(t, site.page)
	expectNoAnswer := func(status string) {
		t.Helper()
		p.awaitText("#status", status)
		if text := p.text("#answer dd, #answer text, #usage"); text != "" {
			t.Errorf("under %q, the page shows %.80q", status, text)
		}
	}
	p.awaitText(".median dd", `\d`)

	site.hang.Store(true)
	p.enter("#input-0", "50")
	expectNoAnswer("Waiting for the server")
	site.hang.Store(false)
	p.enter("#input-0", "51")
	p.awaitText("#usage", `"age":51`)

	site.CloseClientConnections()
	site.Close()
	p.enter("#input-0", "52")
	expectNoAnswer("can't be reached")
}

func TestThePageFollowsAReloadedModel(t *testing.T) {
	site := serve(t, charges(), server.Options{})
	p := openChromium(t, site.page)
	p.awaitText(".median dd", `\d`)
	ids := map[string]bool{p.text("#subtitle"): true}

	// First a model with the same input, then one that refuses the old row.
	site.restart(fit(policies(100, 3), mixden.Config{Components: 1}), server.Options{})
	p.enter("#input-0", "50")
	p.awaitText("#usage", `"age":50`)
	ids[p.text("#subtitle")] = true
	site.restart(prices(), server.Options{})
	p.enter("#input-0", "51")
	p.awaitText("#usage", `"area":`)
	ids[p.text("#subtitle")] = true
	if len(ids) != 3 {
		t.Errorf("three models had the subtitles %v", ids)
	}
}

func TestEachTokenIsAskedForAndReachesTheLinksAndCurl(t *testing.T) {
	site := serve(t, prices(), server.Options{Token: "first"})
	p := openChromium(t, site.page)
	logIn := func(token string) {
		t.Helper()
		p.await(`visible($("#login"))`)
		p.enter("#token", token)
		p.click("#login button")
	}
	logIn("wrong")
	p.awaitText("#status", "refused that token")
	logIn("first")
	p.awaitText(".median dd", `\d`)

	site.restart(prices(), server.Options{Token: "second"})
	p.enter(areaBox, "77")
	logIn("second")
	p.awaitText("#usage", `"area":77`)

	p.click(`[href="v1/model"]`)
	p.awaitText("#document pre", `"inputs"`)

	command := p.text("#usage pre")
	if strings.Contains(command, "second") {
		t.Errorf("the page shows the token: %s", command)
	}
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("there is no curl on the PATH")
	}
	shell := exec.CommandContext(t.Context(), "sh", "-c", command)
	shell.Env = append(os.Environ(), "MIXDEN_TOKEN=second", "no_proxy=*")
	if output, err := shell.Output(); err != nil || !strings.HasPrefix(string(output), `{"rows":[{`) {
		t.Errorf("%s gave %s, %v", command, output, err)
	}
}
