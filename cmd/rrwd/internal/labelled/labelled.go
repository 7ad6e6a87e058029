// Package labelled finds the keys in any result and adds their labels to its JSON, for the commands and the API alike.
package labelled

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/rrwd/rrwd"
)

// keyFields names the fields of JSON, and the parameters of queries, whose strings are keys.
var keyFields = strings.Fields("vertex vertices member members source target start path from to leaders component because items")

// Keys lists the keys in some values.
func Keys(values ...any) (keys []string) {
	var walk func(v reflect.Value, isKey bool)
	walk = func(v reflect.Value, isKey bool) {
		switch kind := v.Kind(); {
		case kind == reflect.String && isKey && v.Len() > 0:
			keys = append(keys, v.String())
		case kind == reflect.Pointer || kind == reflect.Interface:
			walk(v.Elem(), isKey)
		case kind == reflect.Slice:
			for i := range v.Len() {
				walk(v.Index(i), isKey)
			}
		case kind == reflect.Struct:
			for field, value := range v.Fields() {
				if name, _, _ := strings.Cut(cmp.Or(field.Tag.Get("json"), field.Tag.Get("query")), ","); field.IsExported() {
					walk(value, slices.Contains(keyFields, name))
				}
			}
		}
	}
	walk(reflect.ValueOf(values), false)
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Lookup returns the labels of some keys, or none if they are [Unavailable].
func Lookup(ctx context.Context, c *rrwd.Client, keys []string) (map[string]string, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	labels, err := c.LabelsOf(ctx, keys)
	if Unavailable(err) {
		return nil, nil
	}
	return labels, err
}

// Unavailable reports whether labels could not be read because the schema or the role's grants are
// older than they are. That must not fail a read which worked before.
func Unavailable(err error) bool {
	const insufficientPrivilege = "42501"
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	return errors.Is(err, rrwd.ErrNotMigrated) || refused && refusal.Code == insufficientPrivilege
}

// An Object is a value that is an object in JSON, and gains the member "labels" unless that would be empty.
type Object[T any] struct {
	Value  T
	Labels map[string]string
}

// controls matches what JSON allows unescaped, but a terminal may obey.
var controls = regexp.MustCompile(`[\p{Cc}\x{61c}\x{200e}\x{200f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

// MarshalJSON leaves the value's own members as they are.
func (o Object[T]) MarshalJSON() ([]byte, error) {
	text, err := marshal(o.Value)
	if err != nil || len(o.Labels) == 0 {
		return text, err
	}
	if text = bytes.TrimSuffix(text, []byte("}")); len(text) > 1 {
		text = append(text, ',')
	}
	labels, err := marshal(o.Labels)
	labels = controls.ReplaceAllFunc(labels, func(c []byte) []byte { return fmt.Appendf(nil, `\u%04x`, bytes.Runes(c)[0]) })
	return fmt.Appendf(text, `"labels":%s}`, labels), err
}

func marshal(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}

// Attach gives an object, or each object of a list, the labels of its own keys.
func Attach(value any, labels map[string]string) any {
	if len(labels) == 0 {
		return value
	}
	if list := reflect.ValueOf(value); list.Kind() == reflect.Slice {
		rows := make([]any, list.Len())
		for i := range rows {
			rows[i] = Attach(list.Index(i).Interface(), labels)
		}
		return rows
	}
	own := map[string]string{}
	for _, key := range Keys(value) {
		if label, found := labels[key]; found {
			own[key] = label
		}
	}
	return Object[any]{value, own}
}
