package embedded

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
)

const newestDownload = 18

// downloads are the releases whose SHA-256 the provider pins, by major version.
var downloads = map[int]embeddedpostgres.PostgresVersion{
	15: embeddedpostgres.V15,
	16: embeddedpostgres.V16,
	17: embeddedpostgres.V17,
	18: embeddedpostgres.V18,
}

// download fetches binaries, or finds them in the cache.
func (s Server) download(ctx context.Context, major int) (binaries, error) {
	version, ok := downloads[cmp.Or(major, newestDownload)]
	if !ok {
		return binaries{}, fmt.Errorf("there is no download of version %d", major)
	}
	provider, err := s.provider()
	if err != nil {
		return binaries{}, err
	}
	installation, err := provider.Acquire(ctx, embeddedpostgres.BinaryRequest{Version: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return binaries{}, err
	}
	// The lease only guards against pruning, and nothing prunes this cache.
	if installation.Release != nil {
		if err := installation.Release(); err != nil {
			return binaries{}, err
		}
	}
	if isRoot() {
		// The provider unpacks into a folder of its own that only we can enter.
		if err := makeReadable(filepath.Dir(installation.Dir)); err != nil {
			return binaries{}, err
		}
	}
	return inspect(ctx, filepath.Join(installation.Dir, "bin"))
}

func (s Server) provider() (embeddedpostgres.BinaryProvider, error) {
	if s.sources.provider != nil {
		return s.sources.provider, nil
	}
	cache, err := makeCacheDir()
	if err != nil {
		return nil, err
	}
	return s.downloadProvider(cache), nil
}

func (s Server) downloadProvider(cache string) embeddedpostgres.DownloadProvider {
	// The provider's own timeout, two minutes, is short for a slow line.
	client := &http.Client{Transport: announcingTransport{s}, Timeout: slowStepTimeout}
	return embeddedpostgres.DownloadProvider{CacheDir: cache, Client: client}
}

// announcingTransport tells the user of a download, and so is silent on a cache hit.
type announcingTransport struct{ server Server }

func (t announcingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if isRedirect := request.Response != nil; !isRedirect {
		t.server.logf("downloading %s", request.URL)
	}
	return http.DefaultTransport.RoundTrip(request)
}

func makeCacheDir() (string, error) {
	if isRoot() {
		// Not /var/cache/rrwd, which systemd gives to a service of that name.
		const dir = "/var/cache/rrwd-postgresql"
		return dir, makeRootOnlyDir(dir)
	}
	base, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(base, "rrwd")
	return dir, os.MkdirAll(dir, 0o700)
}

// makeReadable is chmod -R go+rX.
func makeReadable(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		owner := info.Mode() & 0o500
		if mode := info.Mode() | owner>>3 | owner>>6; mode != info.Mode() {
			return os.Chmod(path, mode)
		}
		return nil
	})
}
