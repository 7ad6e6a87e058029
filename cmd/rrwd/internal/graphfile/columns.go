package graphfile

import (
	"fmt"
	"slices"
	"strconv"
)

// chosen returns the column that the user chose, or else that the header names, or -1.
func (r role) chosen(l layout, width int) (int, error) {
	if r.optional && r.choice == NoColumn {
		return -1, nil
	}
	if isDigits(r.choice) {
		number, _ := strconv.Atoi(r.choice)
		if number < 1 || number > width {
			return -1, fmt.Errorf("--%s %s: the columns are numbered from 1 to %d", r.flag, r.choice, width)
		}
		return number - 1, nil
	}
	place := r.find(l.names)
	switch {
	case place < 0 && r.choice != "" && r.optional && all(column(l.data, dictPlace), isPythonDict):
		return dictPlace, nil
	case place < 0 && r.choice != "" && l.names == nil:
		return -1, fmt.Errorf("--%s %q: the file has no header with that name; give the column's number", r.flag, r.choice)
	case place < 0 && r.choice != "":
		return -1, fmt.Errorf("--%s %q: the columns are %.40q", r.flag, r.choice, l.names)
	case place >= 0 && r.flag != "" && slices.Contains(l.names[place+1:], l.names[place]):
		return -1, fmt.Errorf("two columns are named %.40q; give the number of one to --%s", l.names[place], r.flag)
	}
	return place, nil
}

// placeRoles gives each role its column, or -1.
func placeRoles(roles []role, l layout, width int) ([]int, error) {
	places := slices.Repeat([]int{-1}, len(roles))
	// The user's choices go first, so that usual names cannot take their columns.
	for _, byUser := range []bool{true, false} {
		for i, r := range roles {
			if byUser != (r.choice != "") {
				continue
			}
			place, err := r.chosen(l, width)
			if err != nil {
				return nil, err
			}
			if other := slices.Index(places, place); place >= 0 && other >= 0 && byUser {
				return nil, fmt.Errorf("--%s and --%s are the same column", roles[other].flag, r.flag)
			} else if other < 0 {
				places[i] = place
			}
		}
	}
	return places, placeByPosition(roles, places, l, width)
}

// placeByPosition hands the columns that are left to the roles that have none.
// Under a header it does so only if there is no choice to make.
func placeByPosition(roles []role, places []int, l layout, width int) error {
	var free, missing []int
	for place := range width {
		if !slices.Contains(places, place) && (l.names == nil || l.names[place] != "") {
			free = append(free, place)
		}
	}
	for i, r := range roles {
		if !r.optional && places[i] < 0 {
			missing = append(missing, i)
		}
	}
	if len(missing) > len(free) || len(missing) > 0 && len(missing) < len(free) && l.names != nil {
		return fmt.Errorf("none of the columns %.40q is known as the %s; name them with %s", l.names, roles[missing[0]].flag, flagsOf(roles))
	}
	for n, i := range missing {
		places[i] = free[n]
	}
	for i, r := range roles {
		if l.names != nil || r.guess == nil || r.choice != "" {
			continue
		}
		place, err := r.guess(l.data)
		if err != nil {
			return err
		}
		if !slices.Contains(places, place) {
			places[i] = place
		}
	}
	return nil
}
