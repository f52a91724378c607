//! The Model Context Protocol on standard input and output, for coding assistants.

mod gaps;
mod tools;
mod verdicts;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use crate::failure::Failure;
use crate::pipeline::desk::{Desk, explain};
use crate::stop::Stop;

const STOP_CHECK: Duration = Duration::from_millis(50);
const MOST_MESSAGE_BYTES: usize = 1 << 20;
const INSTRUCTIONS: &str = "caseharden knows which faults this JVM project's tests would miss \
    (the gaps), and proves whether a new test catches one. Call list_gaps, then show_gap, then \
    submit_test until its verdict is `catches`. Then save the test in the file yourself: this \
    server writes no source. It notices saved files and reloads. Every answer has a `status`; \
    while its state is not `ready`, pass wait_seconds instead of polling.";

struct Server {
    desk: Arc<Desk>,
}

/// Answers until the input closes, or until `stop`. Then it closes the desk.
pub fn serve_mcp(desk: Desk, stop: &Stop) -> Result<()> {
    let desk = Arc::new(desk);
    let server = Server {
        desk: Arc::clone(&desk),
    };
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_all().build()?;
    let served = runtime.block_on(async {
        let serving = tokio::spawn(converse(server));
        while !serving.is_finished() {
            if stop.reason().is_some() {
                return Ok(());
            }
            tokio::time::sleep(STOP_CHECK).await;
        }
        serving.await?
    });
    desk.close();
    // A read of standard input cannot be called off.
    runtime.shutdown_background();
    served
}

async fn converse(server: Server) -> Result<()> {
    let (input, output) = rmcp::transport::stdio();
    let transport = AsyncRwTransport::new_server(input, output);
    match (server.serve(transport.with_max_line_length(MOST_MESSAGE_BYTES))).await {
        Ok(running) => Ok(running.waiting().await.map(drop)?),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(Failure::usage(
            format!(
                "the client did not open an MCP session: {:.300}",
                error.to_string()
            ),
            "Have an MCP client start this command, with the stdio transport.",
        )),
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("caseharden", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = tools::all().into_iter().map(|it| it.description);
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let mut tools = tools::all().into_iter();
        let Some(tool) = tools.find(|it| it.description.name == request.name) else {
            let message = format!("there is no tool called {:.80}", request.name);
            return Err(ErrorData::invalid_params(message, None));
        };
        let (desk, arguments) = (Arc::clone(&self.desk), request.arguments);
        let call = move || (tool.call)(&desk, arguments.unwrap_or_default().into());
        // The assistant can mend what it got wrong only if it is told in a result.
        let result = match tokio::task::spawn_blocking(call).await {
            Ok(Ok(answer)) => CallToolResult::structured(answer),
            Ok(Err(error)) => CallToolResult::error(vec![ContentBlock::text(explain(&error))]),
            Err(panic) => return Err(ErrorData::internal_error(panic.to_string(), None)),
        };
        Ok(result.into())
    }
}
