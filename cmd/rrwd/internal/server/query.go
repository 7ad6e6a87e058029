package server

import (
	"net/http"
	"net/url"

	"github.com/danielgtaylor/huma/v2"
)

// refuseIgnoredQuery refuses the parts of a query that huma would drop: a pair that cannot be
// parsed, and further values of a parameter that takes one.
func (a api) refuseIgnoredQuery(ctx huma.Context, next func(huma.Context)) {
	query, err := url.ParseQuery(ctx.URL().RawQuery)
	if err != nil {
		_ = huma.WriteErr(a.huma, ctx, http.StatusBadRequest, "the query cannot be read: "+err.Error())
		return
	}
	for _, parameter := range ctx.Operation().Parameters {
		if len(query[parameter.Name]) > 1 && parameter.Schema.Type != huma.TypeArray {
			_ = huma.WriteErr(a.huma, ctx, http.StatusUnprocessableEntity, "query."+parameter.Name+" may be given only once")
			return
		}
	}
	next(ctx)
}
