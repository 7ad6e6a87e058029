package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd/internal/pgtest"
)

func TestMonitoringGuide(t *testing.T) { followGuide(t, "monitoring.md") }
func TestAlertsGuide(t *testing.T)     { followGuide(t, "alerts.md") }

// followGuide runs each command of a guide, and looks for each line that it shows.
func followGuide(t *testing.T, name string) {
	t.Parallel()
	guide, err := os.ReadFile("../../docs/" + name)
	require.NoError(t, err)
	self, err := os.Executable()
	require.NoError(t, err)
	schema, drop := pgtest.TempSchema()
	defer drop()
	sessions := regexp.MustCompile("(?s)```console\n\\$ rrwd ([^\n]+)\n(.*?)```").FindAllStringSubmatch(string(guide), -1)
	require.NotEmpty(t, sessions)
	for _, session := range sessions {
		command := exec.CommandContext(t.Context(), self, strings.Fields(session[1])...)
		command.Dir, command.Env = "../..", append([]string{"RRWD_DSN=" + pgtest.DSN(), "RRWD_SCHEMA=" + schema}, childEnv...)
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
		for line := range strings.Lines(strings.ReplaceAll(session[2], "...\n", "")) {
			assert.Contains(t, string(output), line, session[1])
		}
	}
}
