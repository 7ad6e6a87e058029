// Package webhook posts the feed of alerts to a URL, signed as Standard Webhooks specifies.
package webhook

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/rrwd/rrwd"
)

const (
	pollEvery    = 250 * time.Millisecond
	longestPause = time.Minute
	timeout      = 15 * time.Second
	// shortestSecret is the length of 24 bytes in base64, the least that the specification allows.
	shortestSecret = 32
)

// A Sender delivers alerts in order, each at least once. Its errors and its log show only the URL's
// host, since the rest often holds a token.
type Sender struct {
	url    *url.URL
	signer *standardwebhooks.Webhook
	http   http.Client
}

// New checks a URL and a secret.
func New(address, secret string) (*Sender, error) {
	target, err := url.Parse(address)
	if err != nil || target.Scheme != "http" && target.Scheme != "https" || target.Hostname() == "" {
		return nil, errors.New("--webhook must be a URL that begins with http:// or https://")
	}
	secret = strings.TrimSpace(secret)
	signer, err := standardwebhooks.NewWebhook(secret)
	if err != nil || len(strings.TrimPrefix(secret, "whsec_")) < shortestSecret {
		return nil, errors.New("--webhook needs RRWD_WEBHOOK_SECRET, which is 24 or more bytes in base64, as from: echo whsec_$(openssl rand -base64 32)")
	}
	// Following a redirect could turn the POST into a GET, whose success would lose the alert.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Sender{target, signer, http.Client{Timeout: timeout, CheckRedirect: stay}}, nil
}

// Subscribe returns the cursor of the last alert that the URL has accepted. A new URL starts at the present.
func (s *Sender) Subscribe(ctx context.Context, c *rrwd.Client) (cursor int64, err error) {
	return c.SubscribeToAlerts(ctx, s.name())
}

func (s *Sender) name() string {
	return fmt.Sprintf("webhook %x", sha256.Sum256([]byte(s.url.String())))
}

// Run delivers alerts until ctx ends. After a failure it goes back to the stored cursor, at growing intervals.
func (s *Sender) Run(ctx context.Context, c *rrwd.Client, log *slog.Logger) {
	log = log.With("host", s.url.Host)
	for pause := time.Second; ; pause = min(2*pause, longestPause) {
		progressed, err := s.deliver(ctx, c, log)
		if ctx.Err() != nil {
			return
		}
		if progressed {
			pause = time.Second
		}
		log.Warn("the webhook failed", "error", err, "retry_in", pause.String())
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

// deliver follows the feed up to the first failure. It holds no connection to the database while it posts.
func (s *Sender) deliver(ctx context.Context, c *rrwd.Client, log *slog.Logger) (progressed bool, _ error) {
	cursor, err := s.Subscribe(ctx, c)
	if err != nil {
		return false, err
	}
	for page, err := range c.FollowAlerts(ctx, cursor, pollEvery) {
		if err != nil {
			return progressed, err
		}
		for _, alert := range page.Alerts {
			if err := s.post(ctx, c.Schema(), alert); err != nil {
				return progressed, fmt.Errorf("alert %d: %w", alert.ID, err)
			}
			if err := c.AcknowledgeAlerts(ctx, s.name(), alert.ID); err != nil {
				return progressed, err
			}
			progressed = true
			log.Debug("delivered", "alert", alert.ID)
		}
		if page.Missed > 0 {
			log.Warn("alerts expired or were cleared before the webhook took them", "alerts", page.Missed)
			if err := c.AcknowledgeAlerts(ctx, s.name(), page.Cursor); err != nil {
				return progressed, err
			}
		}
	}
	return progressed, ctx.Err()
}

// A payload is the body of a request, in the form that the specification suggests.
type payload struct {
	Type      string     `json:"type"`
	Timestamp time.Time  `json:"timestamp"`
	Schema    string     `json:"schema"`
	Data      rrwd.Alert `json:"data"`
}

func (s *Sender) post(ctx context.Context, schema string, alert rrwd.Alert) error {
	body, err := json.Marshal(payload{"alert." + string(alert.Kind), alert.At, schema, alert})
	if err != nil {
		return err
	}
	// The time keeps the ids of different schemas apart, for a receiver that drops repeats.
	id, now := fmt.Sprintf("alert_%d_%d", alert.ID, alert.RaisedAt.UnixMicro()), time.Now()
	signature, err := s.signer.Sign(id, now, body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url.String(), bytes.NewReader(body))
	if err != nil {
		return withoutURL(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	response, err := s.http.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return fmt.Errorf("the answer has status %d", response.StatusCode)
	}
	return nil
}

func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}
