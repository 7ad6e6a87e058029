package e2e_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

func TestDocsListEverySettingWithItsDefault(t *testing.T) {
	t.Parallel()
	var want, documented []string
	settings := rrwd.DefaultSettings()
	for _, setting := range settings.List() {
		want = append(want, setting.Name+"="+setting.Value)
	}
	row := regexp.MustCompile("(?m)^\\| `(\\w+)` \\|([^|]*)\\|")
	for _, cells := range row.FindAllStringSubmatch(proseOf(t, "../../docs/settings.md"), -1) {
		documented = append(documented, cells[1]+"="+strings.Trim(cells[2], " `"))
	}
	assert.ElementsMatch(t, want, documented, "list A is the code's, and list B that of docs/settings.md")
}

func TestDocsLinksResolve(t *testing.T) {
	t.Parallel()
	link := regexp.MustCompile(`\]\(([^)#\s]*)(?:#([^)\s]*))?\)`)
	for _, page := range markdownFiles(t) {
		for _, match := range link.FindAllStringSubmatch(proseOf(t, page), -1) {
			path, anchor := match[1], match[2]
			if strings.Contains(path, ":") { // an absolute URL
				continue
			}
			target := page
			if path != "" {
				target = filepath.Join(filepath.Dir(page), path)
			}
			_, err := os.Stat(target)
			if assert.NoError(t, err, "a link in %s", page) && anchor != "" {
				assert.Contains(t, anchorsOf(t, target), anchor, "a link from %s to %s", page, target)
			}
		}
	}
}

// markdownFiles returns the project's own pages, without those of installed or built packages.
func markdownFiles(t *testing.T) []string {
	t.Helper()
	var pages []string
	require.NoError(t, filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		name := filepath.Base(path)
		if err == nil && (name == "node_modules" || name == "dist") {
			return filepath.SkipDir
		}
		if filepath.Ext(name) == ".md" {
			pages = append(pages, path)
		}
		return err
	}))
	require.Contains(t, pages, "../../README.md")
	return pages
}

// proseOf returns a page without its code blocks, whose lines can look like headings or links.
func proseOf(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	return regexp.MustCompile("(?s)```.*?```").ReplaceAllString(string(text), "")
}

// anchorsOf returns the anchors that GitHub gives to a page's headings.
func anchorsOf(t *testing.T, page string) []string {
	t.Helper()
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	var anchors []string
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.+)$`).FindAllStringSubmatch(proseOf(t, page), -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}
