package manifest

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
)

// Moves says which image each of some places is to name.
type Moves map[*Place]image.Reference

// Clashes returns the moves that cannot be made, as they would change a value which another place has a different
// use for, through an alias or a shared tag. With each comes that other place.
func (f *File) Clashes(moves Moves) map[*Place]*Place {
	users := map[*yaml.Node][]*Place{}
	for _, place := range f.Places {
		for node := range place.values(place.Image) {
			users[node] = append(users[node], place)
		}
	}
	clashes := map[*Place]*Place{}
	wants := func(place *Place, node *yaml.Node) string {
		if to, moving := moves[place]; moving && clashes[place] == nil {
			return place.values(to)[node]
		}
		return textOf(node)
	}
	// A place that stays can hold back others in its turn.
	for before := -1; before != len(clashes); {
		before = len(clashes)
		for _, place := range f.Places {
			if _, moving := moves[place]; !moving || clashes[place] != nil {
				continue
			}
			for node, value := range place.values(moves[place]) {
				differs := func(other *Place) bool { return other != place && wants(other, node) != value }
				if i := slices.IndexFunc(users[node], differs); i >= 0 {
					clashes[place] = users[node][i]
				}
			}
		}
	}
	return clashes
}

// Edit returns the file with moves made, which must have no Clashes. It reads the result again, and fails
// unless that differs in just those values.
func (f *File) Edit(moves Moves) (*File, []byte, error) {
	changed := map[*yaml.Node]string{}
	for place, to := range moves {
		for node, value := range place.values(to) {
			if value != textOf(node) {
				changed[node] = value
			}
		}
	}
	splices, err := f.splicesFor(changed)
	if err != nil {
		return nil, nil, err
	}
	content, err := f.encode(apply(f.text, splices))
	if err != nil {
		return nil, nil, err
	}
	before, err := Parse(f.Origin, f.Content())
	if err != nil {
		return nil, nil, err
	}
	byPosition := map[position]string{}
	for node, value := range changed {
		byPosition[positionOf(node)] = value
	}
	wanted := before.outline(byPosition)
	after, err := Parse(f.Origin, content)
	if err != nil || !slices.Equal(wanted, after.outline(nil)) {
		return nil, nil, errors.New("changing just the images' bytes would change what else the file says")
	}
	return after, content, nil
}

// position finds a node again in another parse of the same text.
type position struct {
	line, column int
	kind         yaml.Kind
}

func positionOf(node *yaml.Node) position { return position{node.Line, node.Column, node.Kind} }

// meaning is what one node says, without its place and its style.
type meaning struct {
	kind               yaml.Kind
	tag, anchor, value string
	children           int
}

// outline lists the meaning of every node, as it would be with some values changed.
func (f *File) outline(changed map[position]string) (all []meaning) {
	var add func(node *yaml.Node)
	add = func(node *yaml.Node) {
		if inner := f.embedded[node]; inner != nil {
			add(inner)
			return
		}
		m := meaning{node.Kind, node.Tag, node.Anchor, node.Value, len(node.Content)}
		if value, isChanged := changed[positionOf(node)]; isChanged {
			m.tag, m.value = "!!str", value
			if old := textOf(node); old != "" {
				m.value = strings.Replace(node.Value, old, value, 1) // A block keeps its line break.
			}
		}
		all = append(all, m)
		for _, child := range node.Content {
			add(child)
		}
	}
	for _, root := range f.roots {
		add(root)
	}
	return all
}
