package sandbox

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
)

const egressConfig = `apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
- name: cluster
  connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: %q}}}
`

// serveEgress has network carry the API server's connections into the cluster. It returns the setting for that.
func (c *controlPlane) serveEgress(network http.Handler) (configFile string, err error) {
	socket := filepath.Join(c.reaper.dir, "egress")
	if c.egress, err = net.Listen("unix", socket); err != nil {
		return "", err
	}
	go func() { _ = http.Serve(c.egress, network) }() // It ends when the listener is closed.
	configFile = filepath.Join(c.reaper.dir, "egress.yaml")
	return configFile, os.WriteFile(configFile, fmt.Appendf(nil, egressConfig, socket), 0o644)
}
