/* A scene's handle holds a document, which is interpreted as a file's is. */
#include "api/handles.h"
#include "base/hash.h"
#include "scene/scene_file.h"
#include "setup/branch.h"
#include "setup/check.h"
#include "solver/method_change.h"

static TalusScene *open_handle(Call *call, const TalusRuntime *runtime, MPI_Comm ranks, const char *path) {
    Communicator comm;
    if (!call_open_comm(call, runtime, ranks, &comm))
        return NULL;
    TalusScene *scene = memory_zeroed(1, sizeof *scene);
    *scene = (TalusScene){.comm = comm, .users = 1};
    scene->path = text_format(&scene->arena, "%s", path);
    return scene;
}

static Node *new_document(Arena *arena, const TalusSceneDef *def, Place place) {
    Node *root = node_new(arena, NODE_MAP), *time = node_new(arena, NODE_MAP);
    node_append(time, "step",
                def->time_step == TALUS_AUTO_STEP ? node_of_word(arena, "auto")
                                                  : node_of_number(arena, def->time_step));
    node_append(time, "end", node_of_number(arena, def->end_time));
    node_append(root, "time", time);
    node_append(root, "gravity", node_of_numbers(arena, def->gravity, 3));
    node_settle(root, place);
    return root;
}

TalusStatus talus_scene_create(const TalusRuntime *runtime, MPI_Comm comm, const TalusSceneDef *def,
                               TalusScene **scene, TalusError *error) {
    Call call = call_begin(__func__);
    *scene = open_handle(&call, runtime, comm, "the program's scene");
    if (*scene)
        (*scene)->root = new_document(&(*scene)->arena, def, call.place);
    return call_end(&call, error);
}

TalusStatus talus_scene_load(const TalusRuntime *runtime, MPI_Comm comm, const char *path, TalusScene **scene,
                             TalusError *error) {
    Call call = call_begin(__func__);
    TalusScene *loaded = open_handle(&call, runtime, comm, path);
    if (loaded && call_check_same_path(&call, &loaded->comm, path, "the scene's path"))
        loaded->root =
            scene_document_read(&loaded->parsed, &loaded->arena, &loaded->comm, loaded->path, &call.error);
    *scene = loaded && loaded->root ? loaded : NULL;
    if (!*scene)
        talus_scene_free(loaded);
    return call_end(&call, error);
}

TalusStatus talus_scene_parse(const TalusRuntime *runtime, MPI_Comm comm, const char *text,
                              TalusScene **scene, TalusError *error) {
    Call call = call_begin(__func__);
    TalusScene *parsed = open_handle(&call, runtime, comm, "the program's scene");
    if (parsed) {
        parsed->root = document_parse_apart(&parsed->parsed, &parsed->arena, text, strlen(text),
                                            (Place){parsed->path, 1}, &call.error);
        comm_agree(&parsed->comm, &call.error);
    }
    *scene = call.error.status == TALUS_OK ? parsed : NULL;
    if (!*scene)
        talus_scene_free(parsed);
    return call_end(&call, error);
}

TalusStatus talus_scene_give_particles(TalusScene *scene, const char *entry, const TalusParticle *particles,
                                       size_t count, TalusError *error) {
    Call call = call_begin(__func__);
    if (check_particles(&call, particles, count, true)) {
        Body *bodies = arena_zeroed(&scene->arena, count, sizeof(Body));
        for (size_t i = 0; i < count; i++)
            bodies[i] = body_of_particle(&particles[i]);
        GivenParticles given = {text_format(&scene->arena, "%s", entry), bodies, count, scene->given};
        scene->given = arena_copy(&scene->arena, &given, 1, sizeof given);
    }
    return call_end(&call, error);
}

void scene_handle_release(TalusScene *scene) {
    if (--scene->users > 0)
        return;
    comm_close(&scene->comm);
    arena_free(&scene->arena);
    free(scene);
}

void talus_scene_free(TalusScene *scene) {
    if (!scene)
        return;
    arena_free(&scene->parsed);
    memory_give_back();
    scene_handle_release(scene);
}

TalusStatus talus_scene_set(TalusScene *scene, const char *assignment, TalusError *error) {
    Call call = call_begin(__func__);
    const char *former = method_named_in(node_child(scene->root, "solver"));
    document_set(&scene->arena, scene->root, assignment, &call.error);
    Node *solver = node_child(scene->root, "solver");
    method_change(solver, former, method_named_in(solver), scene->path);
    return call_end(&call, error);
}

static uint64_t document_hash(uint64_t hash, const Node *node) {
    hash = hash_text(hash_word(hash, node->count), node->key ? node->key : "");
    hash = hash_text(hash_word(hash, node->kind), node->text ? node->text : "");
    for (const Node *child = node->first; child; child = child->next)
        hash = document_hash(hash, child);
    return hash;
}

bool scene_of_handle(Call *call, const TalusScene *handle, Communicator *comm, InputCopies *copies,
                     Scene *scene) {
    *scene = (Scene){0};
    uint64_t hash = document_hash(0, handle->root);
    for (const GivenParticles *given = handle->given; given; given = given->next)
        for (size_t i = 0; i < given->count; i++)
            hash = hash_word(hash, body_hash(&given->bodies[i]));
    if (!call_check_same(call, comm, hash, "the scene"))
        return false;
    Arena arena = {0};
    const Node *document = branch_document(&arena, comm, handle->path, handle->root, &call->error);
    bool read = document && scene_from_document(scene, comm, handle->path, document, copies, &call->error);
    scene->inherited = arena;
    scene->given = handle->given;
    return read;
}

static TalusStatus check(Call call, TalusScene *scene, const char *device, TalusError *error) {
    Scene read = {0};
    if (call_check_same(&call, &scene->comm, hash_text(0, device), "the device") &&
        scene_of_handle(&call, scene, &scene->comm, NULL, &read))
        check_scene(&read, &scene->comm, device, &call.error);
    scene_free(&read);
    return call_end(&call, error);
}

TalusStatus talus_scene_check(TalusScene *scene, TalusError *error) {
    return check(call_begin(__func__), scene, "cpu", error);
}

TalusStatus talus_scene_check_for_device(TalusScene *scene, const char *device, TalusError *error) {
    return check(call_begin(__func__), scene, device ? device : "cpu", error);
}
