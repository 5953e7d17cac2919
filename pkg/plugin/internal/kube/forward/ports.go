package forward

import (
	"net"
	"slices"
	"strconv"
	"sync"
)

const loopback = "127.0.0.1"

// localPorts gives each tunnel a port of its own, which stays its own between two pods.
type localPorts struct {
	mu      sync.Mutex
	claimed []int
}

// claim returns the preferred port if it is free, and else any. It is zero if nothing can listen.
func (l *localPorts) claim(preferred int) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, wanted := range []int{preferred, 0, 0, 0} {
		if port := tryPort(wanted); port != 0 && !slices.Contains(l.claimed, port) {
			l.claimed = append(l.claimed, port)
			return port
		}
	}
	return 0
}

// tryPort returns the port that a listener has got, or zero.
func tryPort(port int) int {
	listener, err := net.Listen("tcp4", localAddress(port))
	if err != nil {
		return 0
	}
	defer func() { _ = listener.Close() }()
	return listener.Addr().(*net.TCPAddr).Port
}

func localAddress(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }
