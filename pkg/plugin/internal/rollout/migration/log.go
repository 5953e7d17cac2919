package migration

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/evidence"
)

// lastReadTimeout bounds the read of what a log has gained since its stream was last open.
const lastReadTimeout = 10 * time.Second

// logStream passes on the log of one container of each of a Job's pods. What cannot be read is left out.
type logStream struct {
	newReader func() cluster.Reader
	job       cluster.Object
	container string
	onLine    func(string)
	// shown counts each pod's lines so far, as a stream that breaks begins at the start again.
	shown map[types.UID]int

	stop      context.CancelFunc
	following sync.WaitGroup
}

func startLogStream(
	ctx context.Context, newReader func() cluster.Reader, job cluster.Object, container string, onLine func(string),
) *logStream {
	s := &logStream{newReader: newReader, job: job, container: container, onLine: onLine, shown: map[types.UID]int{}}
	ctx, s.stop = context.WithCancel(ctx)
	s.following.Go(func() {
		for cluster.Sleep(ctx, pollPause) {
			s.copyAll(ctx, true)
		}
	})
	return s
}

// finish passes on the rest.
func (s *logStream) finish(ctx context.Context) {
	s.stop()
	s.following.Wait()
	ctx, cancel := context.WithTimeout(ctx, lastReadTimeout)
	defer cancel()
	s.copyAll(ctx, false)
}

func (s *logStream) copyAll(ctx context.Context, follow bool) {
	reads := s.newReader()
	selected, _ := reads.List(ctx, workload.PodQuery(s.job, workload.PodSelector(s.job)))
	pods, _ := workload.AllOwnPods(s.job, selected)
	for _, pod := range slices.Backward(workload.NewestFirst(pods)) {
		log, err := reads.OpenLog(ctx, cluster.Pods.Ref(pod.Namespace, pod.Name), s.container, follow)
		if err == nil {
			s.copyNew(pod.UID, log)
			_ = log.Close()
		}
	}
}

// copyNew keeps only the start of a line that is longer than its buffer.
func (s *logStream) copyNew(pod types.UID, log io.Reader) {
	lines := bufio.NewReader(log)
	for count := 1; ; count++ {
		start, err := lines.ReadSlice('\n')
		line := string(start)
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = lines.ReadSlice('\n')
		}
		if err != nil && (line == "" || !errors.Is(err, io.EOF)) {
			return
		}
		if count > s.shown[pod] {
			s.shown[pod] = count
			for _, shortened := range evidence.FirstLines(line, 1) {
				s.onLine(shortened)
			}
		}
	}
}
