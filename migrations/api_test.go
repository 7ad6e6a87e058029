package migrations

import (
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryAPIFileIsApplied(t *testing.T) {
	files, err := fs.Glob(apiFiles, "api/*.sql")
	require.NoError(t, err)
	var applied []string
	for _, name := range apiOrder {
		applied = append(applied, "api/"+name+".sql")
	}
	assert.ElementsMatch(t, files, applied, "add a new file to apiOrder")
}
