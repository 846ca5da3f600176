package dev.trellis.service.web;

import static java.util.Objects.requireNonNullElse;

import dev.trellis.engine.sequence.KeyQuery;
import dev.trellis.engine.sequence.StatusTable;
import dev.trellis.service.topology.Lookups;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.Context;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Pages through the keys of all instances. */
final class KeyPages {
    private static final int USUAL_LIMIT = 100;
    private static final int LARGEST_LIMIT = 1000;

    private final Lookups lookups;
    private final Peers peers;

    /**
     * Some keys, in order.
     *
     * @param next the {@code after} of the following page, if there is one
     * @param partial whether some partition gave no answer, so that keys may be missing
     */
    record Page(List<KeyQuery.Row> keys, @Nullable String next, boolean partial) {}

    /** What one instance has. */
    record Share(List<KeyQuery.Row> keys, Set<Integer> partitions) {}

    KeyPages(Lookups lookups, Peers peers) {
        this.lookups = lookups;
        this.peers = peers;
    }

    Share own(String model, Context request) {
        KeyQuery query = query(request);
        Map<Integer, List<KeyQuery.Row>> pages = lookups.page(model, query);
        return new Share(first(pages.values().stream(), query.limit()), pages.keySet());
    }

    Page all(String model, String path, Context request) {
        int limit = limit(request);
        List<Share> shares = new ArrayList<>(List.of(own(model, request)));
        shares.addAll(peers.askAll(path + "?" + parameters(request), Share.class));
        List<KeyQuery.Row> rows = first(shares.stream().map(Share::keys), limit + 1);
        long answered = shares.stream()
                .flatMap(share -> share.partitions.stream())
                .distinct()
                .count();
        return new Page(
                rows.stream().limit(limit).toList(),
                rows.size() > limit ? rows.get(limit - 1).key() : null,
                answered < lookups.partitions());
    }

    /** Encoded anew, because a client may leave characters bare that a URI may not have. */
    private static String parameters(Context request) {
        return Stream.of("state", "silent", "prefix", "search", "after", "limit")
                .flatMap(name ->
                        Stream.ofNullable(request.queryParam(name)).map(value -> name + "=" + Peers.encode(value)))
                .collect(Collectors.joining("&"));
    }

    /** While a partition moves, two instances may both have its keys. */
    private static List<KeyQuery.Row> first(Stream<List<KeyQuery.Row>> parts, int count) {
        return parts
                .flatMap(List::stream)
                .collect(Collectors.toCollection(() -> new TreeSet<>(KeyQuery.ORDER)))
                .stream()
                .limit(count)
                .toList();
    }

    /** It asks for one key more than a page has, which tells whether another page follows. */
    private static KeyQuery query(Context request) {
        String state = given(request, "state");
        boolean silent = "true".equals(request.queryParam("silent"));
        String search = given(request, "search");
        if (state != null && silent) {
            throw new BadRequestResponse("give state or silent, not both");
        }
        return new KeyQuery(
                silent ? StatusTable.SILENT : state,
                search != null ? search : requireNonNullElse(request.queryParam("prefix"), ""),
                search != null,
                given(request, "after"),
                limit(request) + 1);
    }

    private static @Nullable String given(Context request, String name) {
        String value = request.queryParam(name);
        return value == null || value.isEmpty() ? null : value;
    }

    private static int limit(Context request) {
        String text = given(request, "limit");
        int limit = text == null ? USUAL_LIMIT : text.matches("[0-9]{1,4}") ? Integer.parseInt(text) : 0;
        if (limit < 1 || limit > LARGEST_LIMIT) {
            throw new BadRequestResponse("limit is a whole number from 1 to " + LARGEST_LIMIT);
        }
        return limit;
    }
}
