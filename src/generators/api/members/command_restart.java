«@After»
«public»void stopApplication() throws InterruptedException {
    application.destroyForcibly().waitFor();
}
