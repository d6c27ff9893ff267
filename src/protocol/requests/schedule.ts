export interface ScheduleRequests {
  /** How many prompts the model has scheduled. They end with the session. */
  scheduledTasks(): number;
}
