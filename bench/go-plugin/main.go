// A provider plugin on Pulumi's Go libraries whose resources do nothing: their outputs are their inputs.
package main

import (
	"context"
	"fmt"

	"github.com/blang/semver"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
)

type noop struct{ plugin.UnimplementedProvider }

func (*noop) GetPluginInfo(context.Context) (plugin.PluginInfo, error) {
	return plugin.PluginInfo{Version: &semver.Version{Major: 1}}, nil
}

func (*noop) CheckConfig(_ context.Context, request plugin.CheckConfigRequest) (plugin.CheckConfigResponse, error) {
	return plugin.CheckConfigResponse{Properties: request.News}, nil
}

func (*noop) DiffConfig(context.Context, plugin.DiffConfigRequest) (plugin.DiffConfigResponse, error) {
	return plugin.DiffResult{Changes: plugin.DiffUnknown}, nil
}

func (*noop) Configure(context.Context, plugin.ConfigureRequest) (plugin.ConfigureResponse, error) {
	return plugin.ConfigureResponse{}, nil
}

func (*noop) Check(_ context.Context, request plugin.CheckRequest) (plugin.CheckResponse, error) {
	return plugin.CheckResponse{Properties: request.News}, nil
}

// It leaves the engine to compare the inputs.
func (*noop) Diff(context.Context, plugin.DiffRequest) (plugin.DiffResponse, error) {
	return plugin.DiffResult{Changes: plugin.DiffUnknown}, nil
}

func (*noop) Create(_ context.Context, request plugin.CreateRequest) (plugin.CreateResponse, error) {
	return plugin.CreateResponse{ID: resource.ID(request.URN.Name()), Properties: request.Properties}, nil
}

func (*noop) SignalCancellation(context.Context) error {
	return nil
}

func main() {
	handle, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{Init: func(server *grpc.Server) error {
		rpc.RegisterResourceProviderServer(server, plugin.NewProviderServer(&noop{}))
		return nil
	}})
	if err != nil {
		panic(err)
	}
	fmt.Println(handle.Port)
	<-handle.Done
}
