package cluster

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"
)

func TestOnlyAServerClockThatIsBehindIsCorrected(t *testing.T) {
	for offset, want := range map[time.Duration]time.Duration{0: 0, time.Hour: 0, -time.Hour: time.Hour} {
		server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, _ *http.Request) {
			reply.Header().Set("Date", time.Now().Add(offset).UTC().Format(http.TimeFormat))
		}))
		var behind atomic.Int64
		client := http.Client{Transport: serverClock{next: server.Client().Transport, behind: &behind}}
		reply, err := client.Get(server.URL)
		if err != nil {
			t.Fatal(err)
		}
		_ = reply.Body.Close()
		server.Close()
		if got := (Object{serverBehind: time.Duration(behind.Load())}).ServerBehind(); got.Round(time.Minute) != want {
			t.Errorf("with an offset of %s: got %s, want %s", offset, got, want)
		}
	}
}
