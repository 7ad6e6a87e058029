package e2e_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

func TestMalformedDSNsKeepTheirPasswords(t *testing.T) {
	t.Parallel()
	for _, dsn := range []string{
		"postgres://u:a@secret@localhost:x/db",
		"postgres://u:x/secret@localhost/db",
		"postgres://u:secret%zz@localhost/db",
		"postgres://u@localhost/db?password=secret&sslmode=x",
		"password = secret port=x",
		"password=my secret",
		"password=secret pool_max_conns=x",
	} {
		_, err := rrwd.Open(t.Context(), dsn, rrwd.Options{})
		require.Error(t, err, dsn)
		require.NotContains(t, err.Error(), "secret")
	}
}
