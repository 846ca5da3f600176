package dev.trellis.service.web;

import dev.trellis.event.UserError;
import dev.trellis.service.client.TopicReader;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.wire.Channel;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** The searches that were asked for lately, and one reader for each topic. They cost nothing while nobody looks. */
final class TopicSearches implements AutoCloseable {
    private static final int MOST_SEARCHES = 32;
    private static final int WAIT_SECONDS = 3;

    /** A search that has rested this long starts anew, because its records may have expired. */
    private static final long REST_NANOS = Duration.ofMinutes(1).toNanos();

    private final Cluster cluster;
    private final Map<String, Lock> locks = new ConcurrentHashMap<>();
    private final Map<String, TopicReader> readers = new ConcurrentHashMap<>();
    private final Map<Question, Asked> searches = new LinkedHashMap<>();

    /**
     * What is looked for. Equal questions share one search.
     *
     * @param subject tells apart the questions that have different sieves
     */
    record Question(String topic, String subject, @Nullable String key, int most) {}

    private record Asked(Search search, long at) {}

    TopicSearches(Cluster cluster) {
        this.cluster = cluster;
    }

    String topic(Channel channel) {
        return cluster.topics().of(channel);
    }

    Search.Found find(Question question, Search.Sieve sieve) {
        Lock lock = locks.computeIfAbsent(question.topic, topic -> new ReentrantLock(true));
        if (!acquire(lock)) {
            throw new UserError(question.topic + " is slow to read; try again shortly");
        }
        try {
            return search(question, sieve)
                    .advance(readers.computeIfAbsent(question.topic, topic -> new TopicReader(cluster, topic)));
        } finally {
            lock.unlock();
        }
    }

    private static boolean acquire(Lock lock) {
        try {
            return lock.tryLock(WAIT_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private synchronized Search search(Question question, Search.Sieve sieve) {
        long now = System.nanoTime();
        searches.values().removeIf(asked -> now - asked.at > REST_NANOS);
        Asked before = searches.remove(question);
        Search search = before == null ? new Search(question.key, question.most, sieve) : before.search;
        searches.put(question, new Asked(search, now));
        if (searches.size() > MOST_SEARCHES) {
            searches.remove(searches.keySet().iterator().next());
        }
        return search;
    }

    @Override
    public void close() {
        locks.forEach((topic, lock) -> {
            lock.lock();
            try {
                Optional.ofNullable(readers.remove(topic)).ifPresent(TopicReader::close);
            } finally {
                lock.unlock();
            }
        });
    }
}
