package settings

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEachFieldHasARowWithItsStoredName(t *testing.T) {
	var s Settings
	names := map[any]string{&s.AutoClock: "auto_clock"}
	for _, row := range s.table() {
		names[row.field] = row.name
	}
	for field, value := range reflect.ValueOf(&s).Elem().Fields() {
		assert.Equal(t, field.Tag.Get("json"), names[value.Addr().Interface()], field.Name)
	}
}

func TestListedValuesReadBack(t *testing.T) {
	defaults, read := Default(), Settings{}
	require.NoError(t, defaults.Validate())
	for _, setting := range defaults.List() {
		require.NoError(t, read.Set(setting.Name, setting.Value))
	}
	require.NoError(t, read.Set("clock", "auto"))
	assert.Equal(t, defaults, read)
}

func TestSettingThatASchemaLacksHasItsDefault(t *testing.T) {
	var stored Settings
	require.NoError(t, json.Unmarshal([]byte(`{"walks": 3, "of_a_later_release": 1}`), &stored))
	want := Default()
	want.Walks = 3
	assert.Equal(t, want, stored)
	assert.False(t, SameWalks(stored, Default()))

	stored.Walks, stored.MaxAge = 10, day
	assert.True(t, SameWalks(stored, Default()))
}
