private static Process application;

private static int port;

«@Before»
«public»void startApplication() throws Exception {
    if (application != null && application.isAlive()) {
        return;
    }
    try (ServerSocket free = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
        port = free.getLocalPort();
    }
    File log = File.createTempFile("application", ".log");
    log.deleteOnExit();
    ProcessBuilder builder = new ProcessBuilder(«command»);
    builder.environment().put("PORT", "" + port);
    builder.environment().put("SERVER_PORT", "" + port);
    builder.environment().put("SERVER_ADDRESS", "127.0.0.1");
    application = builder.redirectErrorStream(true).redirectOutput(log).start();
    Runtime.getRuntime().addShutdownHook(new Thread(application::destroyForcibly));
    for (int tries = 0; tries < «tries» && !application.waitFor(50, TimeUnit.MILLISECONDS); tries++) {
        try {
            new Socket("127.0.0.1", port).close();
            return;
        } catch (ConnectException notYet) {
            // It is still starting.
        }
    }
    throw new IllegalStateException("It does not start:\n" + new String(Files.readAllBytes(log.toPath()), UTF_8));
}

private static String base() {
    return "http://127.0.0.1:" + port;
}
