package bench

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"syscall"
)

// Serve measures rrwd serve, as a process of its own: how soon changes show, and what a request costs.
func Serve(ctx context.Context, config Config) (rows []Row, err error) {
	err = withScratchSpace(ctx, config, func(r *run) error {
		defer func() { rows = r.rows }()
		file, err := r.generate(ctx, r.Items)
		if err != nil {
			return err
		}
		s := r.newSubject(ctx, "served", r.Items)
		s.timeBulkWrite("import", file)
		s.do(func() error {
			return s.whileServing(func(url string) error { return errors.Join(s.measureRequests(url), s.measureDelays()) })
		})
		return s.finish()
	})
	return rows, err
}

// whileServing calls work while a server runs.
func (s *subject) whileServing(work func(url string) error) error {
	command := s.selfCommand(s.ctx, "serve", "--json", "--listen", "127.0.0.1:0", "--schema", s.schema)
	command.Args = append(command.Args, "--quiet=false")
	command.Env = append(command.Env, "RRWD_TOKEN=", "RRWD_READ_TOKEN=")
	stderr, err := command.StderrPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	var working sync.WaitGroup
	for logs := bufio.NewScanner(stderr); logs.Scan(); {
		var entry struct{ Level, URL string }
		if json.Unmarshal(logs.Bytes(), &entry) != nil || entry.Level != "INFO" {
			s.Log(logs.Text())
		} else if entry.URL != "" {
			working.Go(func() { err = errors.Join(work(entry.URL), command.Process.Signal(syscall.SIGTERM)) })
		}
	}
	working.Wait()
	return errors.Join(err, command.Wait())
}

// measureRequests compares a related request with its parts. The calls take turns, so that they share any
// noise, and ask for different vertices, so that none warms the cache for another.
func (s *subject) measureRequests(url string) error {
	var keys []string
	err := s.pool.QueryRow(s.ctx, "SELECT ARRAY(SELECT key FROM "+s.schema+".vertices ORDER BY random() LIMIT $1)", readCalls).Scan(&keys)
	var empty, sql, related samples
	for pass := 0; pass < 2 && err == nil; pass++ {
		empty, sql, related = nil, nil, nil // the first pass only fills the cache
		for i := 0; i < len(keys) && err == nil; i++ {
			err = errors.Join(
				empty.time(func() error { return s.get(url + "/healthz") }),
				sql.time(func() error { return s.related(keys[i]) }),
				related.time(func() error { return s.get(url + "/v1/related?vertex=" + keys[(i+len(keys)/2)%len(keys)]) }),
			)
		}
	}
	if err != nil {
		return err
	}
	parts := s.record("an empty request, median", Row{Value: empty.quantile(0.5), Unit: "s"}, 0, "") +
		s.record("related in SQL, median", Row{Value: sql.quantile(0.5), Unit: "s"}, 0, "")
	s.record("a related request, median", Row{Value: related.quantile(0.5), Unit: "s"}, parts, "the sum of those")
	return nil
}

func (s *subject) get(url string) error {
	request, err := http.NewRequestWithContext(s.ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", response.Status, strings.TrimSpace(string(body)))
	}
	return err
}
