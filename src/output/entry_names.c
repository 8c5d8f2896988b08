#include "output/entry_names.h"

EntryNames entry_names_of(const Scene *scene, Arena *arena) {
    size_t count = scene->bodies.count + scene->particles.count;
    EntryNames entries = {(int64_t)scene->bodies.count, count, arena_zeroed(arena, count + 1, sizeof(char *)),
                          arena_zeroed(arena, count + 1, sizeof(char *)), 0};
    for (int32_t entry = 0; (size_t)entry < count; entry++) {
        entries.names[entry] = scene_entry_name(scene, entry).text;
        entries.materials[entry] = scene->materials.at[scene_material(scene, entry)].name.text;
    }
    return entries;
}

uint64_t entry_names_write(Store *store, const Scene *scene) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    for (int32_t entry = 0; (size_t)entry < scene->bodies.count + scene->particles.count; entry++)
        fprintf(stream, "%s\n%s\n", scene_entry_name(scene, entry).text,
                scene->materials.at[scene_material(scene, entry)].name.text);
    fclose(stream);
    int64_t named = (int64_t)scene->bodies.count;
    store_put_text(store, "entries", text);
    store_put(store, "/", "named_entries", INT64, 1, &named);
    uint64_t hash = hash_text((uint64_t)named, text);
    free(text);
    return hash;
}

EntryNames entry_names_read(Store *store, Arena *arena) {
    EntryNames entries = {0};
    char *text = store_get_text(store, "entries", arena), *rest = NULL;
    store_get(store, "/", "named_entries", INT64, &entries.named);
    entries.hash = hash_text((uint64_t)entries.named, text);
    entries.names = arena_zeroed(arena, strlen(text) / 2 + 1, sizeof(char *));
    entries.materials = arena_zeroed(arena, strlen(text) / 2 + 1, sizeof(char *));
    for (char *name = strtok_r(text, "\n", &rest); name; name = strtok_r(NULL, "\n", &rest)) {
        entries.names[entries.count] = name;
        entries.materials[entries.count] = strtok_r(NULL, "\n", &rest);
        store_check(store, entries.materials[entries.count++] ? 0 : -1);
    }
    store_check(store, entries.named >= 0 && (uint64_t)entries.named <= entries.count ? 0 : -1);
    return entries;
}
