@Autowired(required = false)
private List<ThreadPoolTaskExecutor> executors = Collections.emptyList();

private void awaitBackgroundWork() {
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(5);
    for (ThreadPoolTaskExecutor each : executors) {
        ThreadPoolExecutor executor = each.getThreadPoolExecutor();
        while (executor.getCompletedTaskCount() < executor.getTaskCount() && System.nanoTime() < end) {
            Thread.yield();
        }
    }
}
