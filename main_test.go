package rrwd_test

import (
	"testing"

	"github.com/rrwd/rrwd/internal/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }
