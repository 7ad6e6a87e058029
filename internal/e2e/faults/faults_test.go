package faults_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd/internal/pgtest"
	"github.com/rrwd/rrwd/store"
)

// A harness is what the rounds share.
type harness struct {
	program       program
	cutNextCommit atomic.Bool // of the writers, the reader or the other updater
	tally         *tally
}

func TestFaults(t *testing.T) {
	server, err := findServer()
	require.NoError(t, err)
	h := &harness{program: build(t), tally: &tally{rounds: map[string][3]int{}}}
	t.Run("import in doubt", func(t *testing.T) { testImportInDoubt(t, h.program) })

	dsn, stop := startProxy(t, "application", cutAfterCommit(func() bool { return h.cutNextCommit.Swap(false) }))
	defer stop()
	pool, err := store.Connect(t.Context(), dsn)
	require.NoError(t, err)
	defer pool.Close()
	messages := newGraph(t, h.program, pool, "messages", messageSettings...)
	messages.twin = newGraph(t, h.program, pool, "messages", messageSettings...)
	graphs := []*graph{
		messages,
		newGraph(t, h.program, pool, "edges"),
		newGraph(t, h.program, pool, "baskets", "similarity=cosine", "communities=true"),
		newGraph(t, h.program, pool, "table"),
	}

	random := rand.New(rand.NewPCG(*seed, 0))
	play := func(number int, command string, f fault, moment int64) *round {
		r := &round{harness: h, graph: graphs[random.IntN(len(graphs))], command: command, fault: f, moment: moment}
		for command == "import" && r.graph.kind == "table" { // which refuses imports
			r.graph = graphs[random.IntN(len(graphs))]
		}
		name := fmt.Sprintf("%d %s in %s of %s", number, f.name, command, r.graph.kind)
		if !t.Run(name, func(t *testing.T) {
			r.t, r.victim = t, make(chan *os.Process, 1)
			r.play(rand.New(rand.NewPCG(*seed, random.Uint64())))
		}) {
			t.Fatalf("with -seed=%d", *seed)
		}
		return r
	}

	// A round without a fault shows how many messages each command sends.
	commands, lengths := []string{"import", "update", "migrate", "init", "update"}, map[string]int64{}
	if pgtest.Distributed() {
		commands = append(commands, "distribute") // a schema that is filled
	}
	for _, command := range commands {
		if lengths[command] == 0 {
			lengths[command] = play(0, command, noFault, 0).messages.Load()
		}
	}
	h.tally = &tally{rounds: map[string][3]int{}}

	// The faults take turns. So do the commands, at a pace that brings each to each fault.
	faults := server.faults()
	for i := range *faultCount {
		if deadline, ok := t.Deadline(); ok && time.Until(deadline) < hangTimeout/4 {
			t.Fatalf("out of time after %d faults; raise -timeout\n%s", i, h.tally)
		}
		turn := i / len(faults)
		command := commands[(i%len(faults)+turn)%len(commands)]
		// About one moment in six lies past the end, and so falls just after COMMIT.
		play(i+1, command, faults[i%len(faults)], 1+random.Int64N(lengths[command]*6/5))
	}
	t.Log(h.tally)

	// A fault that is not certain can miss by chance. A full disk misses most: two victims in three.
	const manyRounds = 30
	for _, f := range faults {
		counts := h.tally.rounds[f.group()]
		rounds, victims := counts[0], counts[1]
		assert.False(t, rounds >= manyRounds && victims == 0, "%q hurt no victim in %d rounds", f.name, rounds)
	}
}
