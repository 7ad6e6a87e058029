package rrwd_test

import (
	"cmp"
	"flag"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd/internal/pgtest"
)

var rewrite = flag.Bool("update", false, "write the pinned public Go names anew")

const clientPath = "github.com/rrwd/rrwd"

// removed matches the released names that may be gone, because they exposed private types.
var removed = regexp.MustCompile(`^(Settings\.(WalkedEdges|CrowdConfig|Tokeniser)|CrowdSettings\.Tokeniser)\b|^Status\.FedBy\.`)

func TestPublicGoIsPinned(t *testing.T) {
	t.Parallel()
	const file = "testdata/public_go.txt"
	found := strings.Join(describePackage(loadClient(t)), "\n") + "\n"
	if *rewrite {
		require.NoError(t, os.WriteFile(file, []byte(found), 0o644))
	}
	pinned, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Equal(t, string(pinned), found, "if the change is meant, run this test with -update")
}

func TestReleasedGoNamesStillExist(t *testing.T) {
	t.Parallel()
	exists := map[string]bool{}
	for _, line := range describePackage(loadClient(t)) {
		exists[strings.Fields(line)[0]] = true
	}
	released, err := os.ReadFile("testdata/public_go_1e48844.txt")
	require.NoError(t, err)
	for line := range strings.Lines(string(released)) {
		name := strings.Replace(strings.Fields(line)[0], "Settings.List.", "Setting.", 1) // its type had no public name
		assert.True(t, exists[name] || removed.MatchString(name), "%s was released, and is gone", name)
	}
}

func TestDocumentationNamesNoPrivatePackage(t *testing.T) {
	t.Parallel()
	documentation, err := exec.CommandContext(t.Context(), "go", "doc", "-all", ".").Output()
	require.NoError(t, err)
	require.Contains(t, string(documentation), "type Settings struct")
	assert.Empty(t, regexp.MustCompile(`\b(\w*store|engine|graph|crowd|rrw|settings|fault)\.[A-Z]\w*|(?m:^type \w+ = .*)`).FindAllString(string(documentation), -1))
}

// loadClient reads the compiler's export data, which is much quicker than checking the source.
func loadClient(t *testing.T) *types.Package {
	output, err := exec.CommandContext(t.Context(), "go", "list", "-export", "-f", "{{.Export}}", ".").Output()
	require.NoError(t, err)
	open := func(string) (io.ReadCloser, error) { return os.Open(strings.TrimSpace(string(output))) }
	pkg, err := importer.ForCompiler(token.NewFileSet(), "gc", open).Import(clientPath)
	require.NoError(t, err)
	return pkg
}

// A description has a line for each name that a user can write: the name, its kind and its type.
type description struct {
	lines       []string
	publicNames map[string]string // for the qualified name of each type that the package declares or aliases
}

func qualifiedName(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }

func describePackage(pkg *types.Package) []string {
	d := description{publicNames: map[string]string{}}
	names := slices.DeleteFunc(pkg.Scope().Names(), func(name string) bool { return !token.IsExported(name) })
	for _, name := range names {
		if object, isType := pkg.Scope().Lookup(name).(*types.TypeName); isType {
			d.publicNames[pkg.Name()+"."+name] = name
			d.publicNames[qualifiedName(types.Unalias(object.Type()))] = name
		}
	}
	for _, name := range names {
		switch object := pkg.Scope().Lookup(name).(type) {
		case *types.Const:
			d.add(name, "const", object.Type())
		case *types.Var:
			d.add(name, "var", object.Type())
		case *types.Func:
			d.add(name, "function", object.Type())
		case *types.TypeName:
			if _, isStruct := object.Type().Underlying().(*types.Struct); isStruct {
				d.lines = append(d.lines, name+" type struct")
			} else {
				d.add(name, "type", object.Type().Underlying())
			}
			for _, member := range exportedMembers(object.Type()) {
				d.addMember(name, member)
				// A user can reach into a type that has no public name, as in settings.List()[0].Name.
				for _, inner := range d.membersOfUnnamed(member.Type()) {
					d.addMember(name+"."+member.Name(), inner)
				}
			}
		}
	}
	slices.Sort(d.lines)
	return d.lines
}

var qualified = regexp.MustCompile(`\b[a-z]\w*\.\w+`)

func (d *description) add(name, kind string, t types.Type) {
	text := qualified.ReplaceAllStringFunc(qualifiedName(t), func(name string) string { return cmp.Or(d.publicNames[name], name) })
	d.lines = append(d.lines, name+" "+kind+" "+text)
}

func (d *description) addMember(owner string, member types.Object) {
	kind := "field"
	if _, isMethod := member.(*types.Func); isMethod {
		kind = "method"
	}
	d.add(owner+"."+member.Name(), kind, member.Type())
}

// membersOfUnnamed looks through first results and elements for a type of this module that has no public name.
func (d *description) membersOfUnnamed(t types.Type) []types.Object {
	switch t := types.Unalias(t).(type) {
	case *types.Signature:
		if t.Results().Len() > 0 {
			return d.membersOfUnnamed(t.Results().At(0).Type())
		}
	case interface{ Elem() types.Type }:
		return d.membersOfUnnamed(t.Elem())
	case *types.Named:
		pkg := t.Obj().Pkg()
		if pkg != nil && strings.HasPrefix(pkg.Path(), clientPath) && d.publicNames[pkg.Name()+"."+t.Obj().Name()] == "" {
			return exportedMembers(t)
		}
	}
	return nil
}

func exportedMembers(t types.Type) []types.Object {
	return append(exportedFields(t), exportedMethods(t)...)
}

// exportedFields includes promoted fields, unless another field hides them.
func exportedFields(t types.Type) (fields []types.Object) {
	structure, isStruct := t.Underlying().(*types.Struct)
	if !isStruct {
		return nil
	}
	for field := range structure.Fields() {
		fields = append(fields, field)
		if pointer, isPointer := field.Type().(*types.Pointer); isPointer && field.Embedded() {
			fields = append(fields, exportedFields(pointer.Elem())...)
		} else if field.Embedded() {
			fields = append(fields, exportedFields(field.Type())...)
		}
	}
	return slices.DeleteFunc(fields, func(field types.Object) bool {
		selected, _, _ := types.LookupFieldOrMethod(t, true, nil, field.Name())
		return !field.Exported() || selected != field
	})
}

// exportedMethods includes promoted methods, and those with a pointer receiver.
func exportedMethods(t types.Type) (methods []types.Object) {
	if !types.IsInterface(t) {
		t = types.NewPointer(t)
	}
	for method := range types.NewMethodSet(t).Methods() {
		if method.Obj().Exported() {
			methods = append(methods, method.Obj())
		}
	}
	return methods
}

func TestMain(m *testing.M) { pgtest.Main(m) }
