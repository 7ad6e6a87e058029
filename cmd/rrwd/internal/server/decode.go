package server

import (
	"bytes"
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rrwd/rrwd"
)

// unmarshal decodes a write so that each field is either used or refused. Huma's validation cannot
// promise that, since it ignores the case of names and passes over nulls.
func unmarshal(data []byte, v any) error {
	switch v.(type) {
	case *any: // huma only checks the shape of this, and then decodes the rows
		return json.Unmarshal(data, v, jsontext.AllowInvalidUTF8(true))
	case *[]rrwd.Message:
		return json.Unmarshal(data, v, strictOptions, jsontext.AllowInvalidUTF8(true), json.WithUnmarshalers(messageFields))
	}
	return json.Unmarshal(data, v, strictOptions)
}

var (
	strictOptions = json.JoinOptions(json.RejectUnknownMembers(true), json.WithUnmarshalers(json.JoinUnmarshalers(
		nonZeroTime,
		rejectIf(errors.New("a basket's weight is at least 1"), func(_ jsontext.Value, weight int) bool { return weight == 0 }),
		rejectIf(errors.New("the number is so small that it would become 0"), underflows),
	)))
	messageFields = json.JoinUnmarshalers(nonZeroTime, json.UnmarshalFromFunc(messageString))

	// The client takes a zero value for a field that was left out, and would put the default in its place.
	nonZeroTime = rejectIf(errNotGiven, func(_ jsontext.Value, at time.Time) bool { return at.IsZero() })
	errNotGiven = errors.New("give a value, or leave the field out")
)

// rejectIf decodes values of a type as usual, but fails with a reason on those that are bad.
func rejectIf[T any](reason error, isBad func(jsontext.Value, T) bool) *json.Unmarshalers {
	return json.UnmarshalFromFunc(func(d *jsontext.Decoder, v *T) error {
		text, err := d.ReadValue()
		if err == nil {
			err = json.Unmarshal(text, v)
		}
		if err == nil && isBad(text, *v) {
			return reason
		}
		return err
	})
}

// underflows is true of a number that is 0 only by rounding. As a weight it would remove its edge.
func underflows(text jsontext.Value, number float64) bool {
	if number != 0 {
		return false
	}
	digits, _, _ := bytes.Cut(bytes.ToLower(text), []byte("e"))
	return bytes.ContainsAny(digits, "123456789")
}

// messageString cleans invalid Unicode only in a text, since a cleaned key would be another key.
func messageString(d *jsontext.Decoder, s *string) error {
	text, err := d.ReadValue()
	if err != nil {
		return err
	}
	field := d.StackPointer().LastToken()
	err = json.Unmarshal(text, s, jsontext.AllowInvalidUTF8(field == "text"))
	if err == nil && field == "id" && *s == "" {
		return errNotGiven
	}
	return err
}
