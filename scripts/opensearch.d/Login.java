import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.opensearch.common.settings.Settings;
import org.opensearch.common.util.concurrent.ThreadContext;
import org.opensearch.core.common.io.stream.NamedWriteableRegistry;
import org.opensearch.core.rest.RestStatus;
import org.opensearch.plugins.ActionPlugin;
import org.opensearch.plugins.NetworkPlugin;
import org.opensearch.plugins.Plugin;
import org.opensearch.rest.BytesRestResponse;
import org.opensearch.rest.RestChannel;
import org.opensearch.rest.RestHandler;
import org.opensearch.rest.RestHeaderDefinition;
import org.opensearch.rest.RestRequest;
import org.opensearch.transport.TransportInterceptor;
import org.opensearch.transport.TransportRequest;
import org.opensearch.transport.TransportRequestHandler;
import org.opensearch.transport.client.node.NodeClient;

/** Makes a single OpenSearch node ask for a login. conda-forge's build has no security plugin. */
public class Login extends Plugin implements ActionPlugin, NetworkPlugin {
    private final byte[] authorization;

    /** The file `authorization`, among the node's settings, holds the header that a request must send. */
    public Login(Settings settings, Path config) throws IOException {
        authorization = Files.readAllBytes(config.resolve("authorization"));
    }

    @Override
    public UnaryOperator<RestHandler> getRestHandlerWrapper(ThreadContext context, Set<RestHeaderDefinition> headers) {
        return handler -> new RestHandler.Wrapper(handler) {
            @Override
            public void handleRequest(RestRequest request, RestChannel channel, NodeClient client) throws Exception {
                String given = request.header("Authorization");
                if (given != null && MessageDigest.isEqual(given.getBytes(StandardCharsets.UTF_8), authorization)) {
                    super.handleRequest(request, channel, client);
                    return;
                }
                var refusal = new BytesRestResponse(RestStatus.UNAUTHORIZED, "a login is needed\n");
                refusal.addHeader("WWW-Authenticate", "Basic realm=\"simlib\"");
                channel.sendResponse(refusal);
            }
        };
    }

    /** The port for other nodes can't be closed, and would get around the login. A single node only calls itself. */
    @Override
    public List<TransportInterceptor> getTransportInterceptors(NamedWriteableRegistry registry, ThreadContext context) {
        return List.of(new TransportInterceptor() {
            @Override
            public <T extends TransportRequest> TransportRequestHandler<T> interceptHandler(
                    String action, String executor, boolean forceExecution, TransportRequestHandler<T> handler) {
                return (request, channel, task) -> {
                    if (!channel.getChannelType().equals("direct")) {
                        throw new SecurityException("this node takes no calls from other nodes");
                    }
                    handler.messageReceived(request, channel, task);
                };
            }
        });
    }
}
