package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"strings"
	"unicode"
)

const minTokenBytes = 16

// Validate reports why it would be unsafe to serve on an address.
func (c Config) Validate(address string) error {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return err
	}
	for _, token := range []string{c.Token, c.ReadToken} {
		if token != "" && (len(token) < minTokenBytes || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII })) {
			return fmt.Errorf("a token must have at least %d characters, in ASCII and without spaces", minTokenBytes)
		}
	}
	switch {
	case c.hasTokens() && c.Token == c.ReadToken:
		return errors.New("the two tokens must differ")
	case !c.hasTokens() && !isLoopback(host):
		return fmt.Errorf("other machines could reach %s, so it needs a token in RRWD_TOKEN or RRWD_READ_TOKEN", address)
	}
	return nil
}

func (c Config) hasTokens() bool { return c.Token != "" || c.ReadToken != "" }

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// guard lets through only the requests that may be answered.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")

		reads := r.Method == http.MethodGet || r.Method == http.MethodHead || r.URL.Path == "/v1"+recommendPath
		mayWrite := !s.hasTokens() || hasToken(r, s.Token)
		switch {
		// A hostile site can point its own name at this machine, but it has no token.
		case !s.hasTokens() && !isLoopback((&url.URL{Host: r.Host}).Hostname()):
			refuse(w, http.StatusForbidden, "without a token, the server answers only as localhost; set RRWD_TOKEN to use another name")
		case reads && needsNoToken(r.URL.Path):
			next.ServeHTTP(w, r)
		case isCrossOrigin(r):
			refuse(w, http.StatusForbidden, "pages of other origins may not use this server")
		case !mayWrite && !hasToken(r, s.ReadToken):
			header.Set("WWW-Authenticate", "Bearer")
			refuse(w, http.StatusUnauthorized, "send a valid token, as the header Authorization: Bearer TOKEN")
		case !reads && s.ReadOnly:
			refuse(w, http.StatusForbidden, "this server was started with --read-only")
		case !reads && !mayWrite:
			refuse(w, http.StatusForbidden, "this token may only read")
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// needsNoToken is true of what a browser or a probe needs before it has a token.
func needsNoToken(urlPath string) bool {
	switch urlPath {
	case "/", "/healthz", "/readyz", "/openapi.json", "/openapi.yaml":
		return true
	}
	return strings.HasPrefix(path.Clean(urlPath), assetsPrefix)
}

// isCrossOrigin applies the rule of [http.CrossOriginProtection], which exempts reads.
func isCrossOrigin(r *http.Request) bool {
	write := http.Request{Method: http.MethodPost, Host: r.Host, URL: r.URL, Header: r.Header}
	return new(http.CrossOriginProtection).Check(&write) != nil
}

// hasToken reports whether a request carries a token. Hashing hides the token's length too.
func hasToken(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(token))
	return token != "" && strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(a[:], b[:]) == 1
}
