package e2e_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

func TestOneMessageAddsOnlySoMuch(t *testing.T) {
	t.Parallel()
	g := newGraph(t).set("hashtags=true")
	var text strings.Builder
	for i := range 7000 {
		fmt.Fprintf(&text, "#w%d ", i)
	}
	g.post(rrwd.Message{Author: "bot", Text: text.String()})
	assert.Equal(t, 256, value[int](g, "SELECT cardinality(string_to_array(terms, ' ')) FROM rrwd.active_messages"))
	assert.EqualValues(t, 30, g.status().Vertices)
}

func TestUpdateWithoutScratchNamesTheCause(t *testing.T) {
	var warnings []string
	g := newGraph(t).with(rrwd.Options{Memory: rrwd.MinMemory, Warn: func(message string) { warnings = append(warnings, message) }})
	g.exec(`SELECT rrwd.add_basket('it''s huge', ARRAY(SELECT generate_series(1, 1000))), rrwd.add_basket('small', ARRAY['a', 'b'])`)
	g.exec("SELECT rrwd.remove_basket(i) FROM generate_series(1, 50) AS i") // which cost next to nothing
	g.set("max_basket=1000")
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))

	_, err := g.Update(background)
	require.ErrorContains(t, err, "scratch file")
	advice := regexp.MustCompile(`(?m)^  SELECT .*`).FindAllString(err.Error(), -1)
	require.Len(t, advice, 1)

	// An update that is killed returns no error, so the next one speaks before it begins.
	assert.Empty(t, warnings)
	_, err = g.Update(background)
	require.Error(t, err)
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], advice[0])

	_, err = sharedPool().Exec(background, advice[0])
	require.NoError(t, err)
	g.update()
	assert.Equal(t, []string{"a", "b"}, g.vertices())
	assert.Equal(t, []string{"it's huge"}, column[string](g, "SELECT source FROM rrwd.rejected"))
	assert.Len(t, warnings, 1)
}

func TestRefusedImportCastsNoBlameOnTheQueue(t *testing.T) {
	t.Parallel()
	g := newGraph(t).with(rrwd.Options{Warn: func(message string) { t.Error(message) }})
	g.exec("SELECT rrwd.add_message(i, repeat('flood ', 4000)) FROM generate_series(1, 30) AS i")
	_, err := g.ImportMessages(background, rowsOf(said(0, "a: flood")), rrwd.ImportOptions{Settings: setting("snapshot_every=2d")})
	require.ErrorIs(t, err, rrwd.ErrInvalid)
	g.update()
}

func TestSetAsideReachesMessagesThatWaitForAPreview(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.post(rrwd.Message{Author: "ana", Text: "flood"})
	g.lengthenPause()
	g.post(rrwd.Message{Author: "bot", Text: "waiting"}, rrwd.Message{Author: "ben", Text: "flood"})
	g.exec("SELECT rrwd.add_message('bot', 'queued')")
	assert.Equal(t, 2, value[int](g, "SELECT rrwd.set_aside('add_message', 'bot')"))
	assert.ElementsMatch(t, []string{"waiting", "queued"}, column[string](g, "SELECT body FROM rrwd.rejected"))
}
