// The least that Pulumi needs of pulumi-language-nodejs, which conda-forge does not build: it starts the SDK's runner.
// Pulumi's own host also searches node_modules for plugins and relays each call to the engine, so it is no faster.
package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

type host struct {
	rpc.UnimplementedLanguageRuntimeServer
	engine string
}

func (*host) GetPluginInfo(context.Context, *emptypb.Empty) (*rpc.PluginInfo, error) {
	return &rpc.PluginInfo{Version: "1.0.0"}, nil
}

func (*host) GetRequiredPlugins(context.Context, *rpc.GetRequiredPluginsRequest) (*rpc.GetRequiredPluginsResponse, error) {
	return &rpc.GetRequiredPluginsResponse{}, nil
}

func (h *host) Run(ctx context.Context, request *rpc.RunRequest) (*rpc.RunResponse, error) {
	folder := request.Info.ProgramDirectory
	node := exec.CommandContext(ctx, "node", filepath.Join(folder, "node_modules/@pulumi/pulumi/cmd/run"),
		"--monitor="+request.MonitorAddress,
		"--engine="+h.engine,
		"--organization="+request.Organization,
		"--project="+request.Project,
		"--stack="+request.Stack,
		fmt.Sprint("--parallel=", request.Parallel),
		fmt.Sprint("--dry-run=", request.DryRun),
		request.Info.EntryPoint)
	node.Dir, node.Stdout, node.Stderr = folder, os.Stdout, os.Stderr
	if err := node.Run(); err != nil {
		return &rpc.RunResponse{Error: err.Error()}, nil
	}
	return &rpc.RunResponse{}, nil
}

func main() {
	handle, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{Init: func(server *grpc.Server) error {
		rpc.RegisterLanguageRuntimeServer(server, &host{engine: os.Args[len(os.Args)-1]})
		return nil
	}})
	if err != nil {
		panic(err)
	}
	fmt.Println(handle.Port)
	<-handle.Done
}
