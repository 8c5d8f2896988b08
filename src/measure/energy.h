/* Keeps the ledger's energy book, if a measure needs it. All is collective. */
#pragma once

#include "measure/view.h"

typedef struct EnergyMeter {
    EnergyBook *book; /* null if none is kept; all below then do nothing */
    double charged;   /* the energy at the last charge */
} EnergyMeter;

EnergyMeter energy_open(const Scene *scene, EnergyBook *book);

/* Adds the change of energy since the last charge to `account`, unless that is null. */
void energy_charge(EnergyMeter *meter, double *account, const Domain *domain, const Step *step);

/* The same, with what was lost as dissipation. */
void energy_charge_loss(EnergyMeter *meter, const Domain *domain, const Step *step);

/* A fluid's forces count as work, of which its drag dissipates this much. It needs a book. */
void energy_book_drag(EnergyMeter *meter, double loss);

/* Before the bodies advance, and after. */
void energy_book_impulses(EnergyMeter *meter, const StepView *view);
void energy_book_lift(EnergyMeter *meter, const StepView *view);
