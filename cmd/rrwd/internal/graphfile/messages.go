package graphfile

import (
	"errors"
	"fmt"
	"hash/maphash"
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
	at.names = slices.Concat(usualNames("sent posted published", "at", "", "time", "date"), []string{"dateunixtime"}, at.names, []string{"timeus", "timestampms"})
	const people = "author commentauthor user sender fromuser from account actor"
	return []role{
		// A display name comes last, since two people may share it.
		messageAuthor: {flag: "author", choice: opts.Author, suits: suitsAuthor, defining: true, names: slices.Concat(
			[]string{"author", "commentauthor", "user"}, usualNames(people, "acct", "handle", "screenname", "username", "login"), []string{"screenname", "username"},
			usualNames(people, "idstr", "id", "did"), usualNames("sender fromuser handle nick from account actor did", ""), usualNames(people, "name"))},
		messageTime: at,
		messageText: {
			flag: "text", choice: opts.Text, suits: suitsText, defining: true, many: true,
			names: usualNames("fulltext text body message content rawcontent tweet comment post", "", "text", "body", "content"),
		},
		// In a table of comments, post_id names the thread.
		messageID: {flag: "id", choice: opts.ID, optional: true, names: slices.Concat(
			usualNames("message msg comment tweet status", "id"), []string{"idstr", "id", "postid", "uri", "cid"})},
	}
}

// Messages opens a file with one message a row.
func Messages(r io.Reader, opts Options) (*Reader[rrwd.Message], error) {
	return openReader(r, opts, openMessages)
}

// deletedAuthor is what Reddit calls everyone who has left.
const deletedAuthor = "[deleted]"

func openMessages(in *input, opts Options) (parser[rrwd.Message], error) {
	if _, err := in.lookAhead().line(); isEnd(err) { // nobody said anything, so there are no columns to find
		return func(func(rrwd.Message) error) error { return nil }, nil
	}
	t, err := openTable(in, messagesKind, messageRoles(opts), opts)
	if q, asks := errors.AsType[*Question](err); asks && t != nil && t.lacksOnlyTime() {
		q.edits = append(q.edits, withColumn("time", NoColumn))
	}
	if isQuestion(err) && opts.joined && t != nil && t.hasObjects() {
		err = t.awaitMessages(err)
	}
	if err != nil {
		return nil, err
	}
	if objects, ok := t.dialect.(*jsonLines); ok && opts.Text == "" {
		objects.addWholeTexts()
	}
	times, err := t.times(messageTime)
	return func(emit func(rrwd.Message) error) error {
		said := map[uint64]uint64{}
		return t.each(func(values []string) (err error) {
			m := rrwd.Message{Author: values[messageAuthor], Text: wholeText(joinList(values[messageText]), values[messageID+1:]), ID: values[messageID]}
			if m.Author == deletedAuthor {
				in.Others++
				return nil
			}
			if m.At, err = times.parse(values[messageTime]); err != nil {
				return err
			}
			if err := errors.Join(checkUnrounded(m.Author), t.checkID(said, m)); err != nil {
				return err
			}
			if !utf8.ValidString(m.Text) {
				in.NotUTF8++
			}
			return emit(m)
		})
	}, err
}

// awaitMessages reads on in one of several files whose first objects are no messages, such as a list of
// channels or a day when only bots wrote. Its question stands only if no file has a message.
func (t *table) awaitMessages(question error) error {
	for i, r := range t.roles {
		t.places[i], _ = t.chosen(r) // A column that is missing may yet appear.
	}
	if t.places[messageAuthor] >= 0 && t.places[messageText] >= 0 {
		return question
	}
	t.in.unanswered, t.conditions = question, nil
	return t.placeConditions()
}

func (t *table) lacksOnlyTime() bool {
	return t.places != nil && t.places[messageAuthor] >= 0 && t.places[messageText] >= 0 && t.places[messageTime] < 0
}

// checkID asks if an id that the user did not choose comes again with another message, which would be
// dropped as a resend. said holds hashes of the recent messages by those of their ids.
func (t *table) checkID(said map[uint64]uint64, m rrwd.Message) error {
	if m.ID == "" || t.opts.ID != "" {
		return nil
	}
	if len(said) == maxWatched {
		clear(said)
	}
	id, content := maphash.String(watchSeed, m.ID), maphash.Comparable(watchSeed, [2]string{m.Author, m.Text})
	if earlier, seen := said[id]; !seen || earlier == content {
		said[id] = content
		return nil
	}
	unique := slices.DeleteFunc(t.freeNamed(messageID), func(place int) bool { return distinct(t.column(place)) < len(t.sample) })
	edits := t.withEachColumn("id", unique)
	return ask(fmt.Errorf("two different messages have the id %.40q; say --id none, or --id %s to keep only the first",
		m.ID, t.reference(t.places[messageID])), append(edits, withColumn("id", NoColumn))...)
}
