package rrwd

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/crowd"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/crowdstore"
)

// An AuthorExplanation says why an author is in a crowd of the preview, or in none.
type AuthorExplanation struct {
	Author   string `json:"author"`
	Messages int    `json:"messages"` // those that are active; with none, the rest is empty
	Muted    bool   `json:"muted"`
	// Terms are those that the author shares with the crowd, or else with anyone. The most telling is first.
	Terms   []string     `json:"terms"`
	Nearest []NearAuthor `json:"nearest"`
}

// A NearAuthor is someone whose profile is like another's.
type NearAuthor struct {
	Author    string   `json:"author"`
	Cosine    float32  `json:"cosine"`
	SameCrowd bool     `json:"same_crowd"`
	Terms     []string `json:"terms"` // that the two share
}

// ExplainAuthor returns what an author shares with the crowd, and the n most similar authors. It reads all
// active messages.
func (c *Client) ExplainAuthor(ctx context.Context, author string, n int) (AuthorExplanation, error) {
	if err := fault.First(validateKey("author", author), validateQuestion(n)); err != nil {
		return AuthorExplanation{}, err
	}
	state, err := store.ReadState(ctx, c.db)
	if err != nil {
		return AuthorExplanation{}, err
	}
	mates, err := store.All(ctx, c.db, pgx.RowTo[string], queries.CrowdMates, author)
	if err != nil {
		return AuthorExplanation{}, err
	}
	stream, err := crowdstore.ReadStream(ctx, c.db, cmp.Or(state.Built, &state.Settings).CrowdConfig(1, 0))
	if err != nil {
		return AuthorExplanation{}, err
	}
	e := stream.Explain(author, mates, n)
	return AuthorExplanation{author, e.Messages, e.Muted, e.Terms, mapSlice(e.Nearest, func(a crowd.NearAuthor) NearAuthor { return NearAuthor(a) })}, nil
}
