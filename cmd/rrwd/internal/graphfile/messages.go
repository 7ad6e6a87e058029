package graphfile

import (
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/rrwd/rrwd"
)

// The order of the roles in a table of messages, which is that of the columns without a header.
const (
	messageAuthor = iota
	messageTime
	messageText
	messageID
)

func messageRoles(opts Options) []role {
	at := timeRole(opts)
	at.optional, at.guess = opts.Time == NoColumn, nil // crowds without times are seldom what was meant
	at.names = slices.Concat(usualNames("sent posted published", "at", "", "time", "date"), at.names)
	return []role{
		messageAuthor: {flag: "author", choice: opts.Author, names: slices.Concat(
			usualNames("author user screen sender fromuser", "name", "", "id"), []string{"handle", "nick", "from", "account"})},
		messageTime: at,
		messageText: {flag: "text", choice: opts.Text, prose: true, names: usualNames("text fulltext body message content tweet comment post", "", "text")},
		messageID: {flag: "id", choice: opts.ID, optional: true, names: append(
			usualNames("message msg tweet post comment status", "id"), "idstr", "id")},
	}
}

// Messages opens a file with one message a row.
func Messages(r io.Reader, opts Options) (*Reader[rrwd.Message], error) {
	in, err := open(r, opts)
	if err != nil {
		return nil, err
	}
	if _, err := in.lookAhead().line(); isEnd(err) { // nobody said anything, so there are no columns to find
		return &Reader[rrwd.Message]{in, func(func(rrwd.Message) error) error { return nil }}, nil
	}
	t, err := openTable(in, messageRoles(opts), opts)
	if err != nil {
		return nil, in.locate(err)
	}
	if opts.Time == NoColumn && opts.Text == "" && !in.Header && len(in.Unused) > 0 {
		return nil, errors.New("without a header or a time, more than one column could be the text; give its number, as in --text 3")
	}
	times, err := newTimes(opts, t.ahead(messageTime))
	if err != nil {
		return nil, err
	}
	return &Reader[rrwd.Message]{in, func(emit func(rrwd.Message) error) error {
		return t.each(func(values []string) error {
			at, err := times.parse(values[messageTime])
			if err != nil {
				return err
			}
			if !utf8.ValidString(values[messageText]) {
				in.NotUTF8++
			}
			return emit(rrwd.Message{Author: values[messageAuthor], Text: values[messageText], At: at, ID: values[messageID]})
		})
	}}, nil
}
