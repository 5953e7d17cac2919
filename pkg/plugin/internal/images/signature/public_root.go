package signature

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/verify"
)

const (
	rootTimeout = 30 * time.Second
	// rootLife and rootFailureLife say when a watch asks again.
	rootLife        = 24 * time.Hour
	rootFailureLife = time.Minute
)

// publicRoot fetches Sigstore's public root when the first signature needs it.
type publicRoot struct {
	mu      sync.Mutex
	last    fetchedRoot
	expires time.Time
}

type fetchedRoot struct {
	verifier *verify.Verifier
	err      error
}

func (p *publicRoot) verifier(ctx context.Context) (*verify.Verifier, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Now().After(p.expires) {
		p.last, p.expires = fetchRoot(ctx), time.Now().Add(rootLife)
		if p.last.err != nil {
			p.last.err = fmt.Errorf("cannot get Sigstore's public root (--trusted-root works offline): %w", p.last.err)
			p.expires = time.Now().Add(rootFailureLife)
		}
	}
	return p.last.verifier, p.last.err
}

// fetchRoot does not wait for the library beyond its time, as that takes no context.
func fetchRoot(ctx context.Context) fetchedRoot {
	ctx, cancel := context.WithTimeout(ctx, rootTimeout)
	defer cancel()
	done := make(chan fetchedRoot, 1)
	go func() {
		trusted, err := root.FetchTrustedRoot()
		fetched := fetchedRoot{err: err}
		if err == nil {
			fetched.verifier, fetched.err = keylessVerifier(trusted)
		}
		done <- fetched
	}()
	select {
	case fetched := <-done:
		return fetched
	case <-ctx.Done():
		return fetchedRoot{err: ctx.Err()}
	}
}
