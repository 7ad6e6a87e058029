package server

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/semaphore"
)

// Limits of a request.
const (
	DefaultTimeout = 30 * time.Second
	MaxBodyBytes   = 8 << 20

	smallBodyBytes    = 64 << 10
	largeBodiesAtOnce = 8
)

// limit bounds the time of a request, and the memory of all bodies together. A large body waits for
// its turn only after all of it has arrived, so a slow sender holds nothing that others need.
func (s *Server) limit(next http.Handler) http.Handler {
	largeBodies := semaphore.NewWeighted(largeBodiesAtOnce)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), s.Timeout)
		defer cancel()
		r = r.WithContext(ctx)
		if r.ContentLength != 0 {
			body, err := receive(w, r)
			if err != nil {
				s.refuseBody(w, err)
				return
			}
			defer body.Close()
			if _, isLarge := body.(*os.File); isLarge {
				if largeBodies.Acquire(ctx, 1) != nil {
					refuse(w, http.StatusServiceUnavailable, "too many large writes at once; try again")
					return
				}
				defer largeBodies.Release(1)
			}
			r.Body = body
		}
		next.ServeHTTP(w, r)
	})
}

// receive reads a whole body by the request's deadline: a small one into memory, and a large one into a file.
func receive(w http.ResponseWriter, r *http.Request) (_ io.ReadCloser, err error) {
	if r.ContentLength > MaxBodyBytes {
		return nil, &http.MaxBytesError{Limit: MaxBodyBytes}
	}
	connection := http.NewResponseController(w)
	deadline, _ := r.Context().Deadline()
	_ = connection.SetReadDeadline(deadline) // if the connection is closed, the read says so
	defer func() {
		if err == nil { // If the deadline stayed, net/http would take its expiry for a closed connection.
			_ = connection.SetReadDeadline(time.Time{})
		}
	}()
	body := http.MaxBytesReader(w, r.Body, MaxBodyBytes)
	start, err := io.ReadAll(io.LimitReader(body, smallBodyBytes))
	if err != nil || len(start) < smallBodyBytes {
		return io.NopCloser(bytes.NewReader(start)), err
	}
	return spool(io.MultiReader(bytes.NewReader(start), body))
}

// spool copies a body to a file that has no name, so that not even a crash leaves it behind.
func spool(body io.Reader) (*os.File, error) {
	file, err := os.CreateTemp("", "rrwd-body-")
	if err != nil {
		return nil, err
	}
	err = os.Remove(file.Name())
	if err == nil {
		_, err = io.Copy(struct{ io.Writer }{file}, body) // The wrapper hides ReadFrom, which reports read errors as file errors.
	}
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func (s *Server) refuseBody(w http.ResponseWriter, err error) {
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	_, spoolFailed := errors.AsType[*fs.PathError](err)
	switch {
	case tooLarge:
		refuse(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("the limit is %d MiB; send the rows in several requests", MaxBodyBytes>>20))
	case spoolFailed:
		s.Log.Error("a large write could not be kept in TMPDIR", "error", err)
		refuse(w, http.StatusServiceUnavailable, "the body could not be stored; the server's log says why")
	case errors.Is(err, os.ErrDeadlineExceeded):
		refuse(w, http.StatusRequestTimeout, fmt.Sprintf("the body took longer than the limit of %s", s.Timeout))
	default:
		refuse(w, http.StatusBadRequest, "the body cannot be read: "+err.Error())
	}
}

// limitConcurrency keeps the requests of one operation, however slow, from taking every connection.
func limitConcurrency[In, Out any](connections int, handle func(context.Context, *In) (Out, error)) func(context.Context, *In) (Out, error) {
	turns := semaphore.NewWeighted(int64(max(1, connections-1)))
	return func(ctx context.Context, in *In) (out Out, err error) {
		if err := turns.Acquire(ctx, 1); err != nil {
			return out, err
		}
		defer turns.Release(1)
		return handle(ctx, in)
	}
}
