/* A program's motors stand in for the scene's during one step. */
#include "api/handles.h"
#include "base/hash.h"

static bool check_order(Call *call, const char *name, const JointControls *joint, TalusMotor motor) {
    const Motor *own = &joint->main.motor;
    if (motor.mode > TALUS_MOTOR_FORCE || !isfinite(motor.target) ||
        !(motor.max_force >= 0 && isfinite(motor.max_force)))
        return refuse(&call->error, call->place,
                      "the motor of '%s' needs one of the modes, a finite target, and a finite max_force of "
                      "0 or more",
                      name);
    if (joint->removed)
        return refuse(&call->error, call->place, "an event has removed the joint '%s'", name);
    return own->speed || own->position || own->force ||
           refuse(&call->error, call->place, "the joint '%s' has no motor; give it one in the scene", name);
}

TalusStatus talus_simulation_set_motor(TalusSimulation *simulation, const char *joint, TalusMotor motor,
                                       TalusError *error) {
    Call call = call_begin(__func__);
    size_t index = 0;
    uint64_t hash = hash_words(motor.mode, (double[]){motor.target, motor.max_force}, 2);
    if (find_joint(&call, simulation, joint, &index) &&
        call_check_same(&call, &simulation->comm, hash, "the motor") &&
        check_order(&call, joint, &simulation->run.simulation.controls.joints[index], motor))
        *array_push(&simulation->motor_orders) = (MotorOrder){
            index, motor.mode, {.offset = motor.mode == TALUS_NO_MOTOR ? 0 : motor.target}, motor.max_force};
    return call_end(&call, error);
}

static void obey(Motor *motor, const MotorOrder *order) {
    *motor = (Motor){.max_force = order->max_force, .max_speed = motor->max_speed};
    *(order->mode == TALUS_MOTOR_SPEED      ? &motor->speed
      : order->mode == TALUS_MOTOR_POSITION ? &motor->position
                                            : &motor->force) = &order->target;
}

bool step_under_orders(TalusSimulation *handle, Error *error) {
    if (handle->motor_orders.count == 0)
        return run_step(&handle->run, error);
    run_note_steering(&handle->run);
    /* An event may give the run new controls meanwhile, but these outlast the step. */
    JointControls *joints = handle->run.simulation.controls.joints;
    const MotorOrder *orders = handle->motor_orders.at;
    Motor *own = memory_zeroed(handle->motor_orders.count, sizeof(Motor));
    for (size_t i = 0; i < handle->motor_orders.count; i++) {
        own[i] = joints[orders[i].joint].main.motor;
        obey(&joints[orders[i].joint].main.motor, &orders[i]);
    }
    bool stepped = run_step(&handle->run, error);
    for (size_t i = handle->motor_orders.count; i-- > 0;)
        joints[orders[i].joint].main.motor = own[i];
    handle->motor_orders.count = 0;
    free(own);
    return stepped;
}
