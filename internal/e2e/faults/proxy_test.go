package faults_test

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd/internal/pgtest"
)

// A tripwire sees each message that a client sends. If it returns a function, that is called once
// the message has gone to the server and before any answer comes back, and may cut the connection.
type tripwire func(isCommit bool) (strike func(cut func()))

func cutAfterCommit(when func() bool) tripwire {
	return func(isCommit bool) func(func()) {
		if isCommit && when() {
			return func(cut func()) { cut() }
		}
		return nil
	}
}

// startProxy relays connections from a loopback port to the test database, without TLS.
func startProxy(t *testing.T, application string, trip tripwire) (dsn string, stop func()) {
	target, err := pgconn.ParseConfig(pgtest.DSN())
	require.NoError(t, err)
	network, address := pgconn.NetworkAddress(target.Host, target.Port)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer client.Close()
				if server, err := net.Dial(network, address); err == nil {
					defer server.Close()
					relay(client, server, trip)
				}
			}()
		}
	}()
	dsn = fmt.Sprintf("postgres://%s@%s/%s?sslmode=disable&pool_max_conns=6&application_name=%s",
		url.UserPassword(target.User, target.Password), listener.Addr(), url.PathEscape(target.Database), application)
	return dsn, func() { _ = listener.Close() }
}

func relay(client, server net.Conn, trip tripwire) {
	answers := &gate{w: client}
	cut := func() { _ = client.Close() }
	go func() {
		_, _ = io.Copy(answers, server)
		cut()
	}()
	requests := bufio.NewReader(client)
	// The first message of a connection has no type byte.
	for typeBytes := 0; ; typeBytes = 1 {
		header, err := requests.Peek(typeBytes + 4)
		if err != nil {
			return
		}
		message := make([]byte, typeBytes+int(binary.BigEndian.Uint32(header[typeBytes:])))
		if _, err := io.ReadFull(requests, message); err != nil {
			return
		}
		strike := trip(message[0] == 'Q' && strings.EqualFold(string(message[5:]), "commit\x00"))
		if strike != nil {
			answers.Lock()
		}
		_, err = server.Write(message)
		if strike != nil {
			strike(cut)
			answers.Unlock()
		}
		if err != nil {
			return
		}
	}
}

// A gate holds writes back while it is locked.
type gate struct {
	sync.Mutex
	w io.Writer
}

func (g *gate) Write(data []byte) (int, error) {
	g.Lock()
	defer g.Unlock()
	return g.w.Write(data)
}
