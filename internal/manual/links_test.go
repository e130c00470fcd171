package manual

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	link        = regexp.MustCompile(`\]\(([^):\s]+)\)`) // with no colon, so within the repository
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	code        = regexp.MustCompile("(?m)`[^`\n]*`|^    .*$")
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

// linksOf returns where a page's links lead, as paths from the root with any anchor after a #.
func linksOf(t *testing.T, page string) (targets []string) {
	prose := code.ReplaceAllString(fence.ReplaceAllString(read(t, page), ""), "")
	for _, match := range link.FindAllStringSubmatch(prose, -1) {
		if strings.HasPrefix(match[1], "#") {
			targets = append(targets, page+match[1])
		} else {
			targets = append(targets, path.Join(path.Dir(page), match[1]))
		}
	}
	return targets
}

// anchorsOf returns the names that GitHub gives to a page's headings.
func anchorsOf(t *testing.T, page string) (anchors []string) {
	for _, match := range heading.FindAllStringSubmatch(fence.ReplaceAllString(read(t, page), ""), -1) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return anchors
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	for _, page := range pages(t, "*.md", "docs/*.md", "docs/*/*.md") {
		for _, target := range linksOf(t, page) {
			file, anchor, _ := strings.Cut(target, "#")
			_, err := os.Stat(path.Join(root, file))
			if err != nil || anchor != "" && !slices.Contains(anchorsOf(t, file), anchor) {
				t.Errorf("%s links to %s, which doesn't exist", page, target)
			}
		}
	}
}

func TestTheIndexListsEveryPage(t *testing.T) {
	const index = "docs/README.md"
	listed := append(linksOf(t, index), index)
	for _, page := range pages(t, "docs/*.md", "docs/*/*.md") {
		if !slices.Contains(listed, page) {
			t.Errorf("%s doesn't list %s", index, page)
		}
	}
}
